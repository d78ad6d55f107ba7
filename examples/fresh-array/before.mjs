// filter builds a new array each turn, which grows as it fills.
const units = Array.from({ length: 4096 }, (_, id) => ({ id, health: id % 100 }));

/** @param {(typeof units)[0]} unit */
const isHurt = (unit) => unit.health < 60;

export function turn() {
  const hurt = units.filter(isHurt);
  for (let i = 0; i < hurt.length; i++) hurt[i].health = (hurt[i].health + hurt.length) % 60;
}

export function output() {
  return units;
}
