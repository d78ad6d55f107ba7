import { grow, precipitate, season, soak, warm } from './climate.mjs';
import { flood } from './drainage.mjs';
import { erode, settle, survey } from './erosion.mjs';
import { shine } from './sunlight.mjs';
import { blow } from './wind.mjs';
import { SEED, createWorld } from './world.mjs';

/** @import { Queue } from './drainage.mjs' */
/** @import { World } from './world.mjs' */

/**
 * @template Field how a kernel reads a value for each cell
 * @typedef {object} Kernels
 * @property {(world: World) => Record<'temperature' | 'humidity' | 'rain' | 'eroded', Field>} fieldsOf
 * @property {(field: Field, wind: World['wind'], out: Float64Array) => void} advect
 * @property {(field: Field, drainage: World['drainage'], out: Float64Array) => void} accumulate
 */

/**
 * Builds a workload from one form of each of the three lessons. A turn is a day on the island.
 * @template Field
 * @param {Kernels<Field>} kernels
 * @param {(world: World) => void} paint
 * @param {new (keys: Float64Array) => Queue} Heap
 */
export function simulation({ fieldsOf, advect, accumulate }, paint, Heap) {
  function setup() {
    const world = createWorld(SEED);
    return { world, fields: fieldsOf(world), queue: new Heap(world.level) };
  }

  /**
   * @param {ReturnType<typeof setup>} state
   * @param {number} day
   */
  function turn({ world, fields, queue }, day) {
    survey(world);
    flood(world, queue);

    blow(world, day);
    advect(fields.temperature, world.wind, world.scratch);
    world.temperature.set(world.scratch);
    advect(fields.humidity, world.wind, world.scratch);
    world.humidity.set(world.scratch);
    const summer = season(day);
    shine(world, summer);
    warm(world, summer);
    precipitate(world);

    accumulate(fields.rain, world.drainage, world.flow);
    erode(world);
    accumulate(fields.eroded, world.drainage, world.sediment);
    settle(world);

    soak(world);
    grow(world);
    paint(world);
  }

  /** @param {ReturnType<typeof setup>} state */
  function output({ world }) {
    const { height, temperature, humidity, flow, vegetation, frame } = world;
    return { height, temperature, humidity, flow, vegetation, order: world.drainage.order, frame };
  }

  return { setup, turn, output };
}
