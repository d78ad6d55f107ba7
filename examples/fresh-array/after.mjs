// One array is filled again each turn, and a count says how much of it is in use.
const units = Array.from({ length: 4096 }, (_, id) => ({ id, health: id % 100 }));

/** @param {(typeof units)[0]} unit */
const isHurt = (unit) => unit.health < 60;
const hurt = [...units];

export function turn() {
  let count = 0;
  for (let i = 0; i < units.length; i++) {
    if (isHurt(units[i])) hurt[count++] = units[i];
  }
  for (let i = 0; i < count; i++) hurt[i].health = (hurt[i].health + count) % 60;
}

export function output() {
  return units;
}
