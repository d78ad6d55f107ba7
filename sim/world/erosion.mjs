import { CELLS, SEA_LEVEL, SIZE, cellAt } from './grid.mjs';

/** @import { World } from './world.mjs' */

/** The share of its distance from the bedrock that the ground makes up in a turn. */
const UPLIFT = 0.002;

/**
 * Rivers cut towards the cell downstream, faster with more water and with fewer roots.
 * @param {World} world
 */
export function erode({ height, level, flow, vegetation, eroded, drainage: { receiver } }) {
  for (let i = 0; i < CELLS; i++) {
    const drop = receiver[i] < 0 ? 0 : level[i] - level[receiver[i]];
    const power = 0.02 * Math.sqrt(flow[i]) * (1 - 0.7 * vegetation[i]);
    const weathered = 0.00001 * height[i];
    eroded[i] = weathered + drop * Math.min(power, 0.5);
    height[i] -= eroded[i];
  }
}

/**
 * Silt settles in lakes, and uplift renews the land, so the island never wears flat.
 * @param {World} world
 */
export function settle({ height, level, sediment, bedrock }) {
  for (let i = 0; i < CELLS; i++) {
    const lakeDepth = level[i] > SEA_LEVEL ? level[i] - height[i] : 0;
    height[i] += lakeDepth * Math.min(sediment[i], 0.01) + UPLIFT * (bedrock[i] - height[i]);
  }
}

/**
 * Measures how the surface rises towards the east and towards the south.
 * @param {World} world
 */
export function survey({ height, slopeX, slopeY }) {
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const i = cellAt(x, y);
      slopeX[i] = (height[cellAt(x + 1, y)] - height[cellAt(x - 1, y)]) / 2;
      slopeY[i] = (height[cellAt(x, y + 1)] - height[cellAt(x, y - 1)]) / 2;
    }
  }
}
