// One loop serves several terrains. V8 cannot inline a call that has several targets, so each height is boxed.
const CELLS = 4096;

/** @type {((i: number) => number)[]} */
const terrains = [
  function hills(i) {
    return (i % 64) / 7.5 + 0.01;
  },
  function ridges(i) {
    return Math.abs(32 - (i >> 6)) / 3.3 + 0.01;
  },
];

export function setup() {
  return new Float64Array(CELLS);
}

/** @param {Float64Array} heights */
export function turn(heights) {
  for (let i = 0; i < CELLS; i++) {
    for (let t = 0; t < terrains.length; t++) heights[i] += terrains[t](i);
  }
}

/** @param {Float64Array} heights */
export function output(heights) {
  return heights;
}
