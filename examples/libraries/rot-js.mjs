// Roguelike algorithms from rot.js: each turn finds a path through a dungeon, and the field of view from its start.
import { FOV, Map as Maps, Path, RNG } from 'rot-js';

export function setup() {
  RNG.setSeed(1);
  /** @type {[x: number, y: number][]} */
  const floor = [];
  const walls = new Uint8Array(60 * 30);
  new Maps.Digger(60, 30).create((x, y, isWall) => (isWall ? (walls[y * 60 + x] = 1) : floor.push([x, y])));
  /** @param {number} x @param {number} y */
  const isOpen = (x, y) => walls[y * 60 + x] === 0;
  return { floor, isOpen, view: new FOV.PreciseShadowcasting(isOpen), stepCount: 0, visibleCount: 0 };
}

/** @param {ReturnType<typeof setup>} state @param {number} index */
export function turn(state, index) {
  const start = state.floor[(index * 37) % state.floor.length];
  const goal = state.floor[(index * 101 + 50) % state.floor.length];
  new Path.AStar(goal[0], goal[1], state.isOpen).compute(start[0], start[1], () => state.stepCount++);
  state.view.compute(start[0], start[1], 8, () => state.visibleCount++);
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => [state.stepCount, state.visibleCount];
