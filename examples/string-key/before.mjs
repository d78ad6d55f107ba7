// Each lookup in the grid builds a string.
const SIZE = 32;

/** @param {number} x @param {number} y */
const keyOf = (x, y) => x + ',' + y;

export function setup() {
  return new Map(Array.from({ length: SIZE }, (_, i) => [keyOf(i, (7 * i) % SIZE), { visits: 0 }]));
}

/** @param {ReturnType<typeof setup>} towns */
export function turn(towns) {
  for (let i = 0; i < SIZE * SIZE; i++) {
    const town = towns.get(keyOf(i >> 5, i & 31));
    if (town) town.visits += i & 3;
  }
}

/** @param {ReturnType<typeof setup>} towns */
export function output(towns) {
  return [...towns.values()];
}
