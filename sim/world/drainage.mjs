import { SEA_LEVEL, SIZE, cellAt } from './grid.mjs';

/** @import { World } from './world.mjs' */

/**
 * A queue of cells that pops the one with the lowest key first.
 * @typedef {{ size: number, push(cell: number): void, pop(): number }} Queue
 */

/**
 * Priority-flood: raises the water from the edge of the map, always at its lowest point. Each
 * cell drains into the neighbour that reached it first, and hollows fill up to become lakes.
 *
 * Every cell of a lake, and of the sea, has the same level. So the way that water crosses them,
 * and all that follows from it, depends on the order in which the queue pops ties.
 * @param {World} world
 * @param {Queue} queue empty, and keyed by `world.level`
 */
export function flood(world, queue) {
  const { height, level } = world;
  const { receiver, order, reached } = world.drainage;
  startAtEdges(world, queue);
  for (let count = 0; queue.size > 0; count++) {
    const cell = queue.pop();
    order[count] = cell;
    const x = cell % SIZE;
    const y = (cell - x) / SIZE;
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) {
        const neighbour = cellAt(x + dx, y + dy);
        if (reached[neighbour]) continue;
        reached[neighbour] = 1;
        receiver[neighbour] = cell;
        level[neighbour] = Math.max(height[neighbour], level[cell]);
        queue.push(neighbour);
      }
    }
  }
}

/**
 * Queues the first row and the first column: since the map wraps, they are all four edges.
 * @param {World} world
 * @param {Queue} queue
 */
function startAtEdges({ level, drainage: { receiver, reached } }, queue) {
  reached.fill(0);
  for (let step = 1 - SIZE; step < SIZE; step++) {
    const cell = cellAt(Math.max(step, 0), Math.max(-step, 0));
    reached[cell] = 1;
    receiver[cell] = -1;
    level[cell] = SEA_LEVEL;
    queue.push(cell);
  }
}
