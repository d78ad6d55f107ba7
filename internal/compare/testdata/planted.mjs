// The matter-js example with two planted faults: 3% more garbage on Node 20, and one bit of one number in its output.
import * as plain from '../../../examples/libraries/matter-js.mjs';

export const { setup } = plain;

/** @type {unknown[]} keeps the array from being optimised away */
export const litter = [null];

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  plain.turn(state);
  litter[0] = Array(89); // 760 B, on top of 25.2 kB
}

/** @param {ReturnType<typeof setup>} state */
export function output(state) {
  const bodies = plain.output(state);
  const angle = Float64Array.of(bodies[57][2]);
  new Uint8Array(angle.buffer)[0] ^= 1;
  bodies[57][2] = angle[0];
  return bodies;
}
