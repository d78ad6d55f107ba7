// Each call of subarray makes a view, which is an object in the heap.
const SIZE = 128;
const tiles = Float32Array.from({ length: SIZE * SIZE }, (_, i) => i % 251);
const screen = new Float32Array(SIZE * SIZE);

/** @param {unknown} _ @param {number} scroll */
export function turn(_, scroll) {
  for (let y = 0; y < SIZE; y++) {
    screen.set(tiles.subarray(y * SIZE, (y + 1) * SIZE), ((y + scroll) % SIZE) * SIZE);
  }
}

export function output() {
  return screen;
}
