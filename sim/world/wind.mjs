import { CELLS, SEA_LEVEL, SIZE, cellAt } from './grid.mjs';
import { noise } from './noise.mjs';

/** @import { World } from './world.mjs' */

/** Pressure carries over from the last turn, so this many sweeps keep up with the weather. */
const PRESSURE_SWEEPS = 40;

/**
 * Sets the wind: a westerly that veers from week to week, slowed by high ground,
 * drawn towards warm air, and then bent round whatever is in its way.
 * @param {World} world
 * @param {number} day
 */
export function blow(world, day) {
  const { wind, height, temperature } = world;
  const eastward = 0.5 + 2 * noise(world.seed, day / 23, 0);
  const southward = 3 * noise(world.seed, day / 17, 1) - 1.5;
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const i = cellAt(x, y);
      const exposure = 1 / (1 + 2 * Math.max(height[i] - SEA_LEVEL, 0));
      wind.x[i] = eastward * exposure + 0.05 * (temperature[cellAt(x + 1, y)] - temperature[cellAt(x - 1, y)]);
      wind.y[i] = southward * exposure + 0.05 * (temperature[cellAt(x, y + 1)] - temperature[cellAt(x, y - 1)]);
    }
  }
  measureInflow(wind, world.scratch);
  for (let sweep = 0; sweep < PRESSURE_SWEEPS; sweep++) {
    relaxPressure(world.pressure, world.scratch);
  }
  yieldToPressure(wind, world.pressure);
}

/**
 * How much more air blows into each cell than out of it.
 * @param {World['wind']} wind
 * @param {Float64Array} inflow
 */
function measureInflow(wind, inflow) {
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const alongX = wind.x[cellAt(x - 1, y)] - wind.x[cellAt(x + 1, y)];
      const alongY = wind.y[cellAt(x, y - 1)] - wind.y[cellAt(x, y + 1)];
      inflow[cellAt(x, y)] = (alongX + alongY) / 2;
    }
  }
}

/**
 * One Gauss-Seidel sweep towards the pressure that cancels the inflow. The divisor is a little
 * over four because some air escapes upwards, which also keeps the pressure from drifting.
 * @param {Float64Array} pressure
 * @param {Float64Array} inflow
 */
function relaxPressure(pressure, inflow) {
  for (let i = SIZE; i < CELLS - SIZE; i++) {
    pressure[i] = (inflow[i] + pressure[i - SIZE] + pressure[i + SIZE] + pressure[i + 1] + pressure[i - 1]) / 4.01;
  }
}

/**
 * @param {World['wind']} wind
 * @param {Float64Array} pressure
 */
function yieldToPressure(wind, pressure) {
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const i = cellAt(x, y);
      wind.x[i] += (pressure[cellAt(x - 1, y)] - pressure[cellAt(x + 1, y)]) / 2;
      wind.y[i] += (pressure[cellAt(x, y - 1)] - pressure[cellAt(x, y + 1)]) / 2;
    }
  }
}
