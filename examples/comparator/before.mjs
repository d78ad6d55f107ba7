// sort calls its comparator from a built-in, where nothing is inlined, so each difference is boxed.
const SPRITES = 1000;

/** @typedef {{ id: number, depth: number }} Sprite */

/** @type {(a: Sprite, b: Sprite) => number} */
const byDepth = (a, b) => a.depth - b.depth;

export function setup() {
  return Array.from({ length: SPRITES }, (_, id) => ({ id, depth: id + 0.5 }));
}

/** @param {Sprite[]} sprites */
export function turn(sprites) {
  for (let i = 0; i < SPRITES; i++) sprites[i].depth = (sprites[i].depth * 7.3 + 0.1) % 1000;
  sprites.sort(byDepth);
}

/** @param {Sprite[]} sprites */
export function output(sprites) {
  return sprites;
}
