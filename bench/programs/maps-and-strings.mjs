// A spatial hash keyed by strings, and a count of the words in a log of what it holds.
import { seeded } from './random.mjs';

const KINDS = ['ant', 'beetle', 'caterpillar', 'dragonfly', 'earwig'];

export const setup = () => ({ random: seeded(2), counts: /** @type {Map<string, number>} */ (new Map()) });

/** @param {ReturnType<typeof setup>} state */
export function turn({ random, counts }) {
  /** @type {Map<string, Set<string>>} */
  const cells = new Map();
  for (let i = 0; i < 1000; i++) {
    const key = `${random(20)},${random(20)}`;
    const cell = cells.get(key) ?? new Set();
    cells.set(key, cell.add(KINDS[random(KINDS.length)] + '-' + random(50)));
  }
  let log = '';
  for (const [key, cell] of cells) log += `cell ${key} holds ${[...cell].join(' ')}\n`;
  for (const line of log.split('\n')) {
    for (const word of line.split(' ')) {
      const stem = word.includes('-') ? word.slice(0, word.indexOf('-') + 2).toUpperCase() : word;
      counts.set(stem, (counts.get(stem) ?? 0) + 1);
    }
  }
  for (const [word, count] of counts) if (count > 500) counts.delete(word);
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => [...state.counts];
