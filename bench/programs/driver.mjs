// Runs a workload and sums up its output, in the same way on every engine.

/**
 * @param {unknown} value
 * @param {number} hash
 * @returns {number}
 */
function fold(value, hash) {
  if (typeof value === 'object' && value !== null) {
    for (const item of Object.values(value)) hash = fold(item, hash);
    return hash;
  }
  const text = String(value);
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
  return hash;
}

/**
 * @template State
 * @param {{setup(): State, turn(state: State, index: number): void | Promise<void>, output(state: State): unknown}} workload
 * @param {number} turns
 */
export async function drive({ setup, turn, output }, turns) {
  const state = setup();
  for (let index = 0; index < turns; index++) await turn(state, index);
  return (fold(sample(output(state)), 0) >>> 0).toString(16);
}

/**
 * Keeps the start of each long list, so that the sum takes no time beside the turns.
 * @param {unknown} value
 * @returns {unknown}
 */
function sample(value) {
  if (typeof value !== 'object' || value === null) return value;
  return ('length' in value ? Array.prototype.slice.call(value, 0, 200) : Object.values(value)).map(sample);
}
