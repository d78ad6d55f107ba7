// An array that has held null holds each double in a box.
const CELLS = 4096;
const cost = new Array(CELLS).fill(null);

/** @param {unknown} _ @param {number} time */
export function turn(_, time) {
  for (let i = 0; i < CELLS; i++) cost[i] = Math.abs(i - time) + 0.25;
}

export function output() {
  return Array.from(cost);
}
