import { SIZE, cellAt } from './grid.mjs';

/** @import { World } from './world.mjs' */

/** How many cells away a mountain can still cast its shadow. */
const REACH = 24;

/** The sun's path from dawn to dusk: the step towards it, and its height as a share of noon's. */
const HOURS = [
  { east: 2, south: 0, rise: 0.1 },
  { east: 2, south: 1, rise: 0.4 },
  { east: 1, south: 1, rise: 0.8 },
  { east: 0, south: 1, rise: 1 },
  { east: -1, south: 1, rise: 0.8 },
  { east: -2, south: 1, rise: 0.4 },
  { east: -2, south: 0, rise: 0.1 },
];

/**
 * Works out the share of the day for which each cell sees the sun.
 * @param {World} world
 * @param {number} summer 0 at midwinter, 1 at midsummer
 */
export function shine({ sunshine, level }, summer) {
  const noon = 0.02 + 0.04 * summer;
  sunshine.fill(0);
  for (let hour = 0; hour < HOURS.length; hour++) {
    addHour(sunshine, level, HOURS[hour], noon);
  }
}

/**
 * Casts a ray from each cell towards the sun. The edge of a shadow is soft.
 * @param {Float64Array} sunshine
 * @param {Float64Array} surface
 * @param {typeof HOURS[number]} sun
 * @param {number} noon the slope of a ray at noon
 */
function addHour(sunshine, surface, { east, south, rise }, noon) {
  const climb = noon * rise * Math.sqrt(east * east + south * south);
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const i = cellAt(x, y);
      let shadowTop = surface[i];
      for (let step = 1; step <= REACH; step++) {
        const cast = surface[cellAt(x + step * east, y + step * south)] - step * climb;
        if (cast > shadowTop) shadowTop = cast;
      }
      sunshine[i] += 1 / (HOURS.length * (1 + 100 * (shadowTop - surface[i])));
    }
  }
}
