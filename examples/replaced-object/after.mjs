// Each unit keeps one target, and its fields change.
const UNITS = 2048;

export function setup() {
  return Array.from({ length: UNITS }, () => ({ target: { x: 0, y: 0 } }));
}

/** @param {ReturnType<typeof setup>} units @param {number} time */
export function turn(units, time) {
  for (let i = 0; i < UNITS; i++) {
    units[i].target.x = (i + time) & 255;
    units[i].target.y = (i * time) & 255;
  }
}

/** @param {ReturnType<typeof setup>} units */
export function output(units) {
  return units;
}
