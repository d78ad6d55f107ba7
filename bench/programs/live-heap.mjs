// A search tree of 300,000 records that stays alive while its entries are replaced.
import { seeded } from './random.mjs';

/** @typedef {{key: number, left: Node | null, right: Node | null, record: {label: string, path: number[]}}} Node */

const KEYS = 300_000;

/** @param {Node} node @param {number} key */
function put(node, key) {
  const record = { label: 'record number ' + key, path: [key, key + 1, key + 2] };
  while (node.key !== key) {
    node = key < node.key ? (node.left ??= { key, left: null, right: null, record }) : (node.right ??= { key, left: null, right: null, record });
  }
  const replaced = node.record;
  node.record = record;
  return replaced.path.length + replaced.label.length;
}

export function setup() {
  const random = seeded(4);
  /** @type {Node} */
  const root = { key: KEYS / 2, left: null, right: null, record: { label: '', path: [] } };
  return { random, root, total: 0 };
}

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  for (let i = 0; i < 10_000; i++) state.total += put(state.root, state.random(KEYS));
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
