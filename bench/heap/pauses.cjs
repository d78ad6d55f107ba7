// Keeps a world of so many units alive while it replaces each of them three times, and prints the collector's pauses.
// It needs --expose-gc.
'use strict';

const { GCProfiler, getHeapStatistics } = require('node:v8');

const unitCount = Number(process.argv[2]);
/** @type {{ id: number, name: string, position: number[], plan: Generator<number> }[]} */
const units = [];
const byName = new Map();

/** @param {number} id */
function* plan(id) {
  for (;;) yield id;
}

/** @param {number} id */
function createUnit(id) {
  units[id] = { id, name: `unit number ${id}`, position: [id + 0.5, 0.5], plan: plan(id) };
  byName.set(units[id].name, units[id]);
}

/** Returns the pauses in milliseconds, in ascending order. @param {() => void} work */
function measurePauses(work) {
  const profiler = new GCProfiler();
  profiler.start();
  work();
  return profiler.stop().statistics.map(({ cost }) => cost / 1000).toSorted((x, y) => x - y);
}

for (let id = 0; id < unitCount; id++) createUnit(id);
const forced = measurePauses(() => {
  for (let i = 0; i < 5; i++) globalThis.gc?.();
});
const megabytes = getHeapStatistics().used_heap_size / 1e6;
const running = measurePauses(() => {
  for (let i = 0; i < Math.max(3 * unitCount, 500_000); i++) createUnit((i * 7919) % unitCount);
});
console.log(JSON.stringify({ megabytes, forced: forced[forced.length >> 1], longest: running.at(-1), total: running.reduce((x, y) => x + y) }));
