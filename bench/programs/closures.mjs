// Formulas compiled to trees of closures, and a pipeline of array callbacks over their results.
import { seeded } from './random.mjs';

/** @typedef {(x: number) => number} Formula */

/** @type {((left: Formula, right: Formula) => Formula)[]} */
const COMBINERS = [
  (left, right) => (x) => left(x) + right(x),
  (left, right) => (x) => left(x) - right(x),
  (left, right) => (x) => (left(x) * right(x)) % 1000,
  (left, right) => (x) => (x & 1 ? left(x) : right(x + 1)),
];

/**
 * @param {(bound: number) => number} random
 * @param {number} depth
 * @returns {Formula}
 */
function formula(random, depth) {
  if (depth > 0) return COMBINERS[random(COMBINERS.length)](formula(random, depth - 1), formula(random, depth - 1));
  const constant = random(20);
  return constant < 10 ? () => constant : (x) => x + constant;
}

export const setup = () => ({ random: seeded(1), inputs: Array.from({ length: 100 }, (_, i) => i), total: 0 });

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  let odd = 0;
  const results = state.inputs.map(formula(state.random, 4));
  results.forEach((result) => (odd += result & 1));
  const delayed = results.filter((result) => result > odd).map((result) => () => result - odd);
  state.total += delayed.reduce((sum, read) => sum + read(), 0);
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
