import { CELLS, SEA_LEVEL, SIZE, cellAt } from './grid.mjs';
import { ease } from './noise.mjs';

/** @import { World } from './world.mjs' */

const DAYS_IN_YEAR = 360;

/** Degrees lost for each unit of height above the sea. */
const LAPSE_RATE = 38;

/**
 * The season, from 0 at midwinter to 1 at midsummer. The first day is in spring.
 * @param {number} day
 */
export function season(day) {
  const sinceMidsummer = (day + 0.75 * DAYS_IN_YEAR) % DAYS_IN_YEAR;
  return ease(Math.abs((2 * sinceMidsummer) / DAYS_IN_YEAR - 1));
}

/**
 * Moves the air's temperature towards what the season, the latitude, the sun and the ground call for.
 * @param {World} world
 * @param {number} summer 0 at midwinter, 1 at midsummer
 */
export function warm({ temperature, sunshine, level, height }, summer) {
  for (let y = 0; y < SIZE; y++) {
    const atSeaLevel = 2 + 14 * summer + (8 * y) / SIZE;
    for (let x = 0; x < SIZE; x++) {
      const i = cellAt(x, y);
      const target = atSeaLevel + 6 * sunshine[i] - LAPSE_RATE * (level[i] - SEA_LEVEL);
      const response = level[i] > height[i] ? 0.1 : 0.4;
      temperature[i] += response * (target - temperature[i]);
    }
  }
}

/**
 * Evaporates water into the air, and rains it out where the air is cold or forced uphill.
 * @param {World} world
 */
export function precipitate({ humidity, rain, temperature, wind, slopeX, slopeY, level, height, vegetation }) {
  for (let i = 0; i < CELLS; i++) {
    const wetness = level[i] > height[i] ? 1 : 0.1 + 0.2 * vegetation[i];
    const capacity = Math.max(0.6 + 0.02 * temperature[i], 0.2);
    const vapour = humidity[i] + 0.1 * wetness * Math.max(capacity - humidity[i], 0);
    const lift = Math.max(wind.x[i] * slopeX[i] + wind.y[i] * slopeY[i], 0);
    rain[i] = vapour * Math.min((0.02 * vapour) / capacity + 1.5 * lift, 0.5);
    humidity[i] = vapour - rain[i];
  }
}

/**
 * Soaks rain into the ground, where it seeps sideways and slowly drains away.
 * @param {World} world
 */
export function soak({ groundwater, rain, flow, scratch }) {
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const i = cellAt(x, y);
      const beside = groundwater[cellAt(x - 1, y)] + groundwater[cellAt(x + 1, y)];
      const aboveAndBelow = groundwater[cellAt(x, y - 1)] + groundwater[cellAt(x, y + 1)];
      const fromRiver = (0.05 * flow[i]) / (1 + flow[i]);
      scratch[i] = 0.55 * groundwater[i] + 0.1 * (beside + aboveAndBelow) + rain[i] + fromRiver;
    }
  }
  groundwater.set(scratch);
}

/**
 * Plants spread where it is mild, moist and not too steep, and die back elsewhere.
 * @param {World} world
 */
export function grow({ vegetation, groundwater, temperature, slopeX, slopeY }) {
  for (let i = 0; i < CELLS; i++) {
    const discomfort = (temperature[i] - 16) / 14;
    const steepness = slopeX[i] * slopeX[i] + slopeY[i] * slopeY[i];
    const moisture = groundwater[i] / (0.12 + groundwater[i]);
    const potential = moisture / (1 + discomfort * discomfort + 200 * steepness);
    vegetation[i] += 0.03 * (potential - vegetation[i]);
  }
}
