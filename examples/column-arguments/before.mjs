// V8 cannot inline a call that has several targets, so both doubles that are passed to it are boxed.
const CELLS = 4096;

/** @typedef {{ heat: Float64Array, rain: Float64Array, score: Int32Array }} Store */

/** @type {((heat: number, rain: number) => boolean)[]} */
const rules = [(heat, rain) => heat > 20 * rain, (heat, rain) => heat * rain > 5];

export function setup() {
  const heat = Float64Array.from({ length: CELLS }, (_, i) => (i % 31) + 0.5);
  const rain = Float64Array.from({ length: CELLS }, (_, i) => (i % 97) / 100 + 0.005);
  return { heat, rain, score: new Int32Array(CELLS) };
}

/** @param {Store} store */
export function turn(store) {
  for (let i = 0; i < CELLS; i++) {
    if (rules[i & 1](store.heat[i], store.rain[i])) store.score[i]++;
  }
}

/** @param {Store} store */
export function output(store) {
  return store.score;
}
