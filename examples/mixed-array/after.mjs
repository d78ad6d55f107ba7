// A Float64Array holds the doubles themselves, and NaN can stand for none.
const CELLS = 4096;
const cost = new Float64Array(CELLS).fill(NaN);

/** @param {unknown} _ @param {number} time */
export function turn(_, time) {
  for (let i = 0; i < CELLS; i++) cost[i] = Math.abs(i - time) + 0.25;
}

export function output() {
  return Array.from(cost);
}
