// Kernels that work on any field of the world. Each is used with more than one field.
import { CELLS, SIZE, cellAt } from '../world/grid.mjs';

/** @import { World } from '../world/world.mjs' */
/** @typedef {(cell: number) => number} Field */

/** @param {World} world */
export function fieldsOf({ temperature, humidity, rain, eroded }) {
  return {
    /** @type {Field} */ temperature: (i) => temperature[i],
    /** @type {Field} */ humidity: (i) => humidity[i],
    /** @type {Field} */ rain: (i) => rain[i],
    /** @type {Field} */ eroded: (i) => eroded[i],
  };
}

/**
 * Carries a field along the wind: each cell takes the value from one turn upwind.
 * @param {Field} field
 * @param {World['wind']} wind
 * @param {Float64Array} out
 */
export function advect(field, wind, out) {
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const i = cellAt(x, y);
      const fromX = SIZE + x - wind.x[i];
      const fromY = SIZE + y - wind.y[i];
      const left = Math.floor(fromX);
      const top = Math.floor(fromY);
      const across = fromX - left;
      const down = fromY - top;
      const upper = field(cellAt(left, top)) * (1 - across) + field(cellAt(left + 1, top)) * across;
      const lower = field(cellAt(left, top + 1)) * (1 - across) + field(cellAt(left + 1, top + 1)) * across;
      out[i] = upper * (1 - down) + lower * down;
    }
  }
}

/**
 * Sums a field down the rivers: each cell gets its own value and that of every cell upstream.
 * @param {Field} field
 * @param {World['drainage']} drainage
 * @param {Float64Array} out
 */
export function accumulate(field, { order, receiver }, out) {
  out.fill(0);
  for (let rank = CELLS - 1; rank >= 0; rank--) {
    const i = order[rank];
    out[i] += field(i);
    if (receiver[i] >= 0) out[receiver[i]] += out[i];
  }
}
