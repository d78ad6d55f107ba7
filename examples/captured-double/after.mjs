// The sum is kept in a local variable, and boxed once.
const BODIES = 4096;
const mass = Float64Array.from({ length: BODIES }, (_, i) => (i % 13) + 0.1);

/** @type {number | undefined} */
let total;

export function turn() {
  let sum = 0;
  for (let i = 0; i < BODIES; i++) sum += mass[i];
  total = sum;
}

export function output() {
  return total;
}
