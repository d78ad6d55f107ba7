// A variable of the module lives in the heap, so each double assigned to it is boxed.
const BODIES = 4096;
const mass = Float64Array.from({ length: BODIES }, (_, i) => (i % 13) + 0.1);

/** @type {number | undefined} */
let total;

export function turn() {
  total = 0;
  for (let i = 0; i < BODIES; i++) total += mass[i];
}

export function output() {
  return total;
}
