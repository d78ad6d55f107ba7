// A field that has held null holds its doubles in boxes that cannot be overwritten.
const UNITS = 4096;

/** @returns {{ x: number, distance: number | null }[]} */
export function setup() {
  return Array.from({ length: UNITS }, (_, i) => ({ x: i + 0.3, distance: null }));
}

/** @param {ReturnType<typeof setup>} units @param {number} time */
export function turn(units, time) {
  for (let i = 0; i < UNITS; i++) units[i].distance = Math.abs(units[i].x - time);
}

/** @param {ReturnType<typeof setup>} units */
export function output(units) {
  return units;
}
