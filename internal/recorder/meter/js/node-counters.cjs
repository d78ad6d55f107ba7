// The counters of Node. Collections go to its trace, which the recorder reads; see nodetrace.go.
'use strict';

const { performance } = require('node:perf_hooks');
const { createHeapSampler } = require('./heap-sampler.cjs');
const { getInternalBinding } = require('./node-internals.cjs');
const { createOffHeapProfiler } = require('./offheap-profiler.cjs');
const { trackSharedMemory } = require('./shared-memory.cjs');

const INSTANT_PHASE = 'I'.charCodeAt(0);
const START_TRACING = JSON.stringify({ id: 1, method: 'NodeTracing.start', params: { traceConfig: { includedCategories: ['gcprof'] } } });
const STOP_TRACING = JSON.stringify({ id: 2, method: 'NodeTracing.stop' });

/** @returns {import('./meter.cjs').Counters} */
function createNodeCounters() {
  const v8 = /** @type {any} */ (require('node:v8'));
  const { threadId, isMainThread } = require('node:worker_threads');
  const [heap, time, tracing, inspector] = ['v8', 'process_methods', 'trace_events', 'inspector'].map(getInternalBinding);
  const { heapStatisticsBuffer: values, updateHeapStatisticsBuffer } = heap;
  /** High and low words of the seconds, and nanoseconds. */
  const hrtime = new Int32Array(time.hrtimeBuffer.buffer, time.hrtimeBuffer.byteOffset, 3);
  const nowNs = () => (time.hrtime(), hrtime[1] * 1e9 + hrtime[2]);
  /** @param {number} index */
  const readValue = (index) => (updateHeapStatisticsBuffer(), values[index]);
  const { cpuUsage } = process;
  const readCpuUsage = (process.threadCpuUsage ?? cpuUsage).bind(process);
  // Freed on another thread, ArrayBuffer storage would leave the counter at an unknown moment in some later turn.
  v8.setFlagsFromString('--no-concurrent-array-buffer-sweeping');
  const sharedMemory = trackSharedMemory(() => readValue(heap.kExternalMemoryIndex));
  const hasThreadSampler = heap.kSamplingIncludeObjectsCollectedByMinorGC !== undefined && heap.kTotalAllocatedBytes !== undefined;
  const allocatedKilobytes = hasThreadSampler ? new Int32Array(1) : undefined;
  const traceMarker = `gcprof ${threadId}`;
  const connection = isMainThread ? new inspector.Connection(function gcprof$ignoreMessage() {}) : undefined;

  return {
    info: {
      name: 'node',
      version: process.versions.node,
      heapNumberSize: 16,
      timeOriginMs: performance.timeOrigin + performance.now() - nowNs() / 1e6,
      hasHeapCounter: true,
      hasOffHeapCounter: true,
      hasThreadSampler,
      usesNodeTrace: true,
      threadId,
    },
    isAllocationFree: true,
    values,
    heapIndex: heap.kUsedHeapSizeIndex,
    offHeapIndex: heap.kExternalMemoryIndex,
    progressIndex: heap.kTotalAllocatedBytes ?? heap.kUsedHeapSizeIndex,
    allocatedKilobytes,
    sharedBytes: sharedMemory.bytes,
    update: function gcprof$update() {
      sharedMemory.poll();
      updateHeapStatisticsBuffer();
    },
    readClock: function gcprof$readClock(clock) {
      time.hrtime();
      clock[0] = hrtime[1];
      clock[1] = hrtime[2];
    },
    extendReport: function gcprof$extendReport(report, isComplete) {
      if (!isComplete) return;
      const { user, system } = readCpuUsage();
      report.cpuMs = (user + system) / 1e3;
      report.loopCount = performance.nodeTiming.uvMetricsInfo?.loopCount ?? 0;
      tracing.trace(INSTANT_PHASE, 'v8', traceMarker);
      if (!connection) return;
      // Node flushes its trace whenever a client comes or goes, and records nothing meanwhile.
      connection.dispatch(START_TRACING);
      connection.dispatch(STOP_TRACING);
      tracing.trace(INSTANT_PHASE, 'v8', 'gcprof:resumed');
    },
    sampler: allocatedKilobytes && createHeapSampler(v8, () => allocatedKilobytes[0] * 1024, () => nowNs() / 1e6),
    offHeapProfiler: createOffHeapProfiler(heap.GCProfiler, nowNs),
    restore() {
      connection?.disconnect();
      sharedMemory.restore();
      v8.setFlagsFromString('--concurrent-array-buffer-sweeping');
    },
  };
}

exports.createNodeCounters = createNodeCounters;
