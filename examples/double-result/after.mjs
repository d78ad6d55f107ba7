// Each terrain adds its height to the array itself, so no double leaves a call.
const CELLS = 4096;

/** @type {((i: number, heights: Float64Array) => void)[]} */
const terrains = [
  function hills(i, heights) {
    heights[i] += (i % 64) / 7.5 + 0.01;
  },
  function ridges(i, heights) {
    heights[i] += Math.abs(32 - (i >> 6)) / 3.3 + 0.01;
  },
];

export function setup() {
  return new Float64Array(CELLS);
}

/** @param {Float64Array} heights */
export function turn(heights) {
  for (let i = 0; i < CELLS; i++) {
    for (let t = 0; t < terrains.length; t++) terrains[t](i, heights);
  }
}

/** @param {Float64Array} heights */
export function output(heights) {
  return heights;
}
