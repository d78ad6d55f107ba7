// The array keeps its storage, and a count says how much of it is in use.
const UNITS = 4096;

/** @type {number[]} */
const awake = [];
let count = 0;

/** @param {unknown} _ @param {number} time */
export function turn(_, time) {
  count = 0;
  for (let unit = 0; unit < UNITS; unit++) {
    if ((unit + time) % 3 > 0) awake[count++] = unit;
  }
}

export function output() {
  return awake.slice(0, count);
}
