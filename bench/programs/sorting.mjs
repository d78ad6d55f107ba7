// The built-in sort with comparators, and a quicksort written in JavaScript.
import { seeded } from './random.mjs';

/** @param {number[]} list @param {number} low @param {number} high */
function quicksort(list, low, high) {
  while (low < high) {
    const pivot = list[(low + high) >> 1];
    let [i, j] = [low, high];
    while (i <= j) {
      while (list[i] < pivot) i++;
      while (list[j] > pivot) j--;
      if (i > j) break;
      [list[i], list[j]] = [list[j], list[i]];
      i++;
      j--;
    }
    quicksort(list, low, j);
    low = i;
  }
}

export const setup = () => ({ random: seeded(3), medians: /** @type {unknown[]} */ ([]) });

/** @param {ReturnType<typeof setup>} state */
export function turn({ random, medians }) {
  const sprites = Array.from({ length: 2000 }, (_, id) => ({ id, depth: random(1e6) / 7, name: `sprite${random(1e4)}` }));
  const depths = sprites.map((sprite) => sprite.depth);
  quicksort(depths, 0, depths.length - 1);
  medians.push(depths[1000], sprites.sort((a, b) => a.depth - b.depth || a.id - b.id)[1000].id);
  medians.push(sprites.sort((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0))[1000].name);
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.medians;
