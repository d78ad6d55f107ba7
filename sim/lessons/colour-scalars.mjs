// Colours each tile of an isometric view: its top, and the two sides that face the viewer.
import { CELLS, SEA_LEVEL } from '../world/grid.mjs';
import { DEEPS, FOREST, ROCK, SAND, SHADOW, SHALLOWS, SNOW, SOIL, blend, darken, dim } from '../world/palette.mjs';

/** @import { World } from '../world/world.mjs' */
/** @typedef {{ top: number, sideL: number, sideR: number }} Faces */

/**
 * Colours one tile.
 * @param {number} height
 * @param {number} level
 * @param {number} flow
 * @param {number} temperature
 * @param {number} vegetation
 * @param {number} slopeX
 * @param {number} slopeY
 * @returns {Faces}
 */
export function colourTile(height, level, flow, temperature, vegetation, slopeX, slopeY) {
  const altitude = height - SEA_LEVEL;
  const depth = level - height;
  const steepness = Math.sqrt(slopeX * slopeX + slopeY * slopeY);
  const facingSun = (0.5 + 4 * slopeX + 4 * slopeY) / Math.sqrt(1 + 64 * steepness * steepness);
  const cover = 1.4 * vegetation * Math.min(30 * altitude, 1) * Math.min(1.6 - 2 * altitude, 1);
  const snow = (5 - temperature) / 4 - 2 * facingSun - Math.max(8 * steepness - 0.3, 0);
  const river = (flow - 0.6) / (1 + 20 * steepness);
  const ice = -temperature / (3 + Math.sqrt(flow)) - 2 * depth;

  const soil = blend(SAND, SOIL, 40 * altitude);
  const bare = blend(soil, ROCK, 3 * altitude + 8 * steepness - 0.9);
  const land = blend(blend(bare, FOREST, cover), SNOW, snow);
  const lit = blend(land, SHADOW, 0.6 * (0.7 - facingSun));
  const water = blend(blend(SHALLOWS, DEEPS, 4 * depth), SNOW, ice);
  const top = blend(lit, water, Math.max(river, 400 * depth));
  const side = depth > 0 ? water : bare;
  return { top, sideL: dim(side), sideR: darken(side) };
}

/** @param {World} world */
export function paint(world) {
  const { frame, height, level, flow, temperature, vegetation, slopeX, slopeY } = world;
  for (let i = 0; i < CELLS; i++) {
    const faces = colourTile(height[i], level[i], flow[i], temperature[i], vegetation[i], slopeX[i], slopeY[i]);
    frame[3 * i] = faces.top;
    frame[3 * i + 1] = faces.sideL;
    frame[3 * i + 2] = faces.sideR;
  }
}
