// The listeners do not keep the event, so one object serves for all.
const HITS = 4096;
const damage = new Int32Array(64);
const hit = { target: 0, amount: 0 };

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
    hit.target = i & 63;
    hit.amount = i % 9;
    listener(hit);
  }
}

export function output() {
  return damage;
}
