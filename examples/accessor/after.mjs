// The kernel takes the array itself. No double crosses a call, so none is boxed.
const CELLS = 16384;

/**
 * Moves each cell's running average towards the field's present value.
 * @param {Float64Array} field
 * @param {Float64Array} average
 */
function smooth(field, average) {
  for (let i = 0; i < CELLS; i++) {
    average[i] += 0.01 * (field[i] - average[i]);
  }
}

export function setup() {
  const rain = Float64Array.from({ length: CELLS }, (_, i) => (i % 97) / 100 + 0.005);
  const heat = Float64Array.from({ length: CELLS }, (_, i) => (i % 31) + 0.5);
  return { rain, heat, meanRain: new Float64Array(CELLS), meanHeat: new Float64Array(CELLS) };
}

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  smooth(state.rain, state.meanRain);
  smooth(state.heat, state.meanHeat);
}

/** @param {ReturnType<typeof setup>} state */
export function output(state) {
  return [state.meanRain, state.meanHeat];
}
