// An object that is passed to a call that is not inlined must really be made.
const HITS = 4096;
const damage = new Int32Array(64);

/** @type {((hit: { target: number, amount: number }) => void)[]} */
const listeners = [
  function wound({ target, amount }) {
    damage[target] += amount;
  },
  function heal({ target, amount }) {
    damage[target] -= amount >> 1;
  },
];

export function turn() {
  for (let i = 0; i < HITS; i++) {
    const listener = listeners[(i >> 6) & 1];
    listener({ target: i & 63, amount: i % 9 });
  }
}

export function output() {
  return damage;
}
