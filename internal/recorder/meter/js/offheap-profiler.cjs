// Learns how much ArrayBuffer storage each collection frees, which only Node's GCProfiler can tell. That costs 0.1 ms and
// 3.5 kB a collection, and goes on doing so after it is stopped until a full collection removes it. So it runs only on request.
'use strict';

/** @typedef {ReturnType<typeof createOffHeapProfiler>} OffHeapProfiler */

/**
 * Picks the freed bytes out of the profiler's JSON. Objects parsed from it could survive a collection, and grow the young generation.
 * @param {string} text
 */
function gcprof$scanFreedBytes(text) {
  const freed = [];
  let offset = 0;
  function gcprof$readExternalMemory() {
    const key = '"externalMemory": ';
    offset = text.indexOf(key, offset) + key.length;
    return Number.parseFloat(text.slice(offset, offset + 16));
  }
  while ((offset = text.indexOf('"gcType": "', offset) + 11) >= 11) {
    const isPause = text.startsWith('Scavenge', offset) || text.startsWith('M', offset); // MarkSweepCompact or MinorMarkSweep
    const bytes = gcprof$readExternalMemory() - gcprof$readExternalMemory();
    if (isPause) freed.push(bytes);
  }
  return freed;
}

/**
 * @param {new () => {start(): void, stop(): string}} NativeProfiler
 * @param {() => number} nowNs
 */
function createOffHeapProfiler(NativeProfiler, nowNs) {
  /** @type {{stop(): string} | undefined} */
  let profiler;
  let wasStarted = false;
  return {
    wasStarted: () => wasStarted,

    /** Returns the time from which it records. */
    start: function gcprof$startOffHeapProfiler() {
      const started = new NativeProfiler();
      started.start();
      profiler = started;
      wasStarted = true;
      return nowNs();
    },

    /** Returns the bytes that each collection since the start freed, and the time from which a new profiler records. @param {boolean} restarts */
    stop: function gcprof$stopOffHeapProfiler(restarts = false) {
      const stopped = profiler;
      profiler = undefined;
      const text = stopped?.stop() ?? '';
      const stopNs = nowNs();
      const restartNs = restarts ? this.start() : 0;
      return { freed: gcprof$scanFreedBytes(text), stopNs, restartNs };
    },
  };
}

exports.createOffHeapProfiler = createOffHeapProfiler;
