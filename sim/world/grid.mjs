// The world is a square of cells, stored row by row. It wraps at the edges, which lie out at sea.

export const SIZE = 128;
export const CELLS = SIZE * SIZE;

/** Heights run from about 0 on the sea floor to about 1 on the peaks. */
export const SEA_LEVEL = 0.3;

/**
 * The index of the cell in column x and row y, wrapped onto the map.
 * @param {number} x
 * @param {number} y
 */
export function cellAt(x, y) {
  return (y & (SIZE - 1)) * SIZE + (x & (SIZE - 1));
}
