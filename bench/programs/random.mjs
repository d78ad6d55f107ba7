/**
 * Returns a repeatable source of whole numbers below a bound.
 * @param {number} state
 */
export function seeded(state) {
  return (/** @type {number} */ bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (state >>> 8) % bound;
  };
}
