// The rules take the store and an index, and read the doubles themselves.
const CELLS = 4096;

/** @typedef {{ heat: Float64Array, rain: Float64Array, score: Int32Array }} Store */

/** @type {((store: Store, i: number) => boolean)[]} */
const rules = [(store, i) => store.heat[i] > 20 * store.rain[i], (store, i) => store.heat[i] * store.rain[i] > 5];

export function setup() {
  const heat = Float64Array.from({ length: CELLS }, (_, i) => (i % 31) + 0.5);
  const rain = Float64Array.from({ length: CELLS }, (_, i) => (i % 97) / 100 + 0.005);
  return { heat, rain, score: new Int32Array(CELLS) };
}

/** @param {Store} store */
export function turn(store) {
  for (let i = 0; i < CELLS; i++) {
    if (rules[i & 1](store, i)) store.score[i]++;
  }
}

/** @param {Store} store */
export function output(store) {
  return store.score;
}
