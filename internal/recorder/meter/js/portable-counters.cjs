// The counters of Deno and the embedded engine, through the public API of node:v8.
'use strict';

const { trackSharedMemory } = require('./shared-memory.cjs');

/** The kinds of collection; see collectionKinds in messages.go. */
const [MINOR, MAJOR, INCREMENTAL] = [0, 1, 2];
const [HEAP, OFF_HEAP, WORK] = [0, 1, 2];

/**
 * Returns a `readClock` for the meter.
 * @param {() => number} now In milliseconds.
 */
const createClockReader = (now) =>
  function gcprof$readClock(/** @type {Int32Array} */ clock) {
    const ms = now();
    clock[0] = ms / 1e3;
    clock[1] = (ms - 1e3 * clock[0]) * 1e6;
  };

/** @returns {import('./meter.cjs').Counters} */
function createPortableCounters() {
  const v8 = require('node:v8');
  const { gcprof: engineVersion, deno: denoVersion } = process.versions;
  const countsAllocations = engineVersion !== undefined;
  const values = new Float64Array(3);
  /** Keeping the statistics stops the optimiser from removing them, so that every reading allocates alike. @type {any[]} */
  const retained = [null];
  const sharedMemory = countsAllocations ? undefined : trackSharedMemory(() => v8.getHeapStatistics().external_memory);
  const nanosecondsPerCostUnit = countsAllocations ? 1e3 : 1;
  /** @type {import('node:v8').GCProfiler | undefined} */
  let profiler;

  return {
    info: {
      name: countsAllocations ? 'engine' : 'deno',
      version: engineVersion ?? denoVersion,
      heapNumberSize: 16,
      timeOriginMs: performance.timeOrigin,
      hasHeapCounter: true,
      hasOffHeapCounter: true,
      listsCollections: true,
      countsAllocations,
    },
    isAllocationFree: false,
    values,
    heapIndex: HEAP,
    offHeapIndex: OFF_HEAP,
    progressIndex: HEAP,
    workIndex: countsAllocations ? WORK : undefined,
    sharedBytes: sharedMemory?.bytes ?? new Float64Array(1),
    update: function gcprof$update() {
      sharedMemory?.poll();
      const statistics = (retained[0] = /** @type {any} */ (v8.getHeapStatistics()));
      values[HEAP] = countsAllocations ? statistics.gcprof_allocated : statistics.used_heap_size;
      values[OFF_HEAP] = countsAllocations ? statistics.gcprof_offheap : statistics.external_memory;
      values[WORK] = countsAllocations ? statistics.gcprof_work : 0;
    },
    readClock: createClockReader(performance.now.bind(performance)),
    takeCollections: function gcprof$takeCollections() {
      const statistics = profiler?.stop()?.statistics ?? [];
      profiler = new v8.GCProfiler();
      profiler.start();
      return statistics.map(function gcprof$describeCollection({ gcType, cost, beforeGC: { heapStatistics: before }, afterGC: { heapStatistics: after } }) {
        const kind = /Scavenge|Minor/.test(gcType) ? MINOR : gcType.includes('MarkSweep') ? MAJOR : INCREMENTAL;
        const freed = countsAllocations ? [0, 0] : [before.usedHeapSize - after.usedHeapSize, before.externalMemory - after.externalMemory];
        return [kind, cost * nanosecondsPerCostUnit, ...freed];
      });
    },
    restore() {
      profiler?.stop();
      sharedMemory?.restore();
    },
  };
}

exports.createClockReader = createClockReader;
exports.createPortableCounters = createPortableCounters;
