import { CELLS, SEA_LEVEL, SIZE, cellAt } from './grid.mjs';
import { fractalNoise } from './noise.mjs';

/** @typedef {ReturnType<typeof createWorld>} World */

/** The island that every variant lives on. */
export const SEED = 7;

/** @param {number} value */
const column = (value) => new Float64Array(CELLS).fill(value);

/**
 * An island, as a column store: one typed array for each property, one row for each cell.
 * @param {number} seed
 */
export function createWorld(seed) {
  const bedrock = raiseIsland(seed);
  return {
    seed,

    // The land. Uplift pushes `height` back towards `bedrock` as rivers wear it down.
    bedrock,
    height: bedrock.slice(),
    slopeX: column(0),
    slopeY: column(0),
    eroded: column(0),
    vegetation: column(0.3),

    // The air. Wind is in cells a turn, temperature in degrees Celsius.
    wind: { x: column(0), y: column(0) },
    pressure: column(0),
    sunshine: column(0),
    temperature: column(12.5),
    humidity: column(0.5),
    rain: column(0),

    // The water. `level` is the surface of the sea or a lake, or else the ground.
    level: column(SEA_LEVEL),
    flow: column(0),
    sediment: column(0),
    groundwater: column(0.3),
    drainage: {
      /** The cell that each cell drains into, or -1 at the edge of the map. */
      receiver: new Int32Array(CELLS),
      /** All cells, each after its receiver. */
      order: new Int32Array(CELLS),
      reached: new Uint8Array(CELLS),
    },

    /** Three 0xRRGGBB colours for each tile: its top, left and right faces. */
    frame: new Int32Array(3 * CELLS),
    scratch: column(0),
  };
}

/**
 * Rough ground that falls away to the sea floor before it reaches the edges.
 * @param {number} seed
 */
function raiseIsland(seed) {
  const height = column(0);
  for (let y = 0; y < SIZE; y++) {
    for (let x = 0; x < SIZE; x++) {
      const east = (2 * x + 1) / SIZE - 1;
      const south = (2 * y + 1) / SIZE - 1;
      const inland = (1 - east * east) * (1 - south * south);
      height[cellAt(x, y)] = (0.1 + 1.3 * inland) * fractalNoise(seed, x / 24, y / 24);
    }
  }
  return height;
}
