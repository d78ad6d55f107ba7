// A text editor's buffer and a scrolling banner, which are rebuilt from slices after each edit and then read.
import { seeded } from './random.mjs';

export const setup = () => ({ random: seeded(8), text: 'the quick brown fox '.repeat(500), banner: '='.repeat(60), total: 0 });

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  let history = '';
  for (let i = 0; i < 500; i++) {
    const position = state.random(state.text.length);
    const letter = String.fromCharCode(97 + state.random(26));
    state.text = state.text.slice(0, position) + letter + state.text.slice(position + 1);
    state.banner = state.banner.substring(1) + letter;
    history = `${letter}${position},` + history;
    state.total += state.text.charCodeAt(i) + state.banner.indexOf('e') + history.charCodeAt(1);
  }
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
