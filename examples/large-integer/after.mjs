// A Uint32Array holds any of them, and wraps around by itself.
const seed = Uint32Array.of(1);
const rolls = new Int32Array(8);

function roll() {
  seed[0] = Math.imul(seed[0], 1664525) + 1013904223;
  return seed[0] >>> 29;
}

export function turn() {
  for (let i = 0; i < 8192; i++) rolls[roll()]++;
}

export function output() {
  return rolls;
}
