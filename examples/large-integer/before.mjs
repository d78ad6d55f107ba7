// Half of all unsigned 32-bit numbers are too large for V8 to store without a box.
let seed = 1;
const rolls = new Int32Array(8);

function roll() {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return seed >>> 29;
}

export function turn() {
  for (let i = 0; i < 8192; i++) rolls[roll()]++;
}

export function output() {
  return rolls;
}
