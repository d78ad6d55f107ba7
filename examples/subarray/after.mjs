// The views are made once.
const SIZE = 128;
const tiles = Float32Array.from({ length: SIZE * SIZE }, (_, i) => i % 251);
const screen = new Float32Array(SIZE * SIZE);
const rows = Array.from({ length: SIZE }, (_, y) => tiles.subarray(y * SIZE, (y + 1) * SIZE));

/** @param {unknown} _ @param {number} scroll */
export function turn(_, scroll) {
  for (let y = 0; y < SIZE; y++) {
    screen.set(rows[y], ((y + scroll) % SIZE) * SIZE);
  }
}

export function output() {
  return screen;
}
