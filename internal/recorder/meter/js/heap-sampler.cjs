// V8's sampling heap profiler through v8.startHeapProfile, which unlike the protocol can stop it without a collection.
'use strict';

/**
 * See SamplerSettings in messages.go.
 * @typedef {{samplesPerMs: number, initialSampleCount: number, minInterval: number}} SamplerSettings
 */

/** @typedef {ReturnType<typeof createHeapSampler>} HeapSampler */

const MAX_SAMPLES_PER_MS = 4;
const MAX_INTERVAL = 1e9;
const STACK_DEPTH = 128;
/** A window is cut short if it has this many samples at over twice the intended rate. */
const DENSE_WINDOW_SAMPLE_COUNT = 1000;
/** A census goes on while its windows are shorter than this, which is about as many samples. */
const SPARSE_PROFILE_LENGTH = 100_000;

/**
 * @param {any} v8 node:v8
 * @param {() => number} readAllocatedBytes
 * @param {() => number} now
 */
function createHeapSampler(v8, readAllocatedBytes, now) {
  const { startHeapProfile } = v8;
  /** @type {{stop(): string} | undefined} */
  let handle;
  /** @type {SamplerSettings} */
  let settings;
  let [interval, startMs, windowStartMs, windowStartBytes] = [0, 0, 0, 0];
  let isCollectionRequested = false;
  let hasYielded = false;

  /** @param {number} sampleInterval */
  function gcprof$startWindow(sampleInterval) {
    [interval, windowStartMs, windowStartBytes] = [sampleInterval, now(), readAllocatedBytes()];
    try {
      if (!hasYielded) handle = startHeapProfile({ sampleInterval, stackDepth: STACK_DEPTH, forceGC: false, includeObjectsCollectedByMajorGC: true, includeObjectsCollectedByMinorGC: true });
    } catch {
      hasYielded = true; // V8 has one sampler, and the program has started it
    }
  }

  /** The interval that the window's rate of allocation calls for. A run may end at any time, so its start is sampled more densely. */
  function gcprof$chooseInterval() {
    if (settings.samplesPerMs === 0) return interval;
    const bytesPerMs = (readAllocatedBytes() - windowStartBytes) / Math.max(now() - windowStartMs, 0.01);
    const samplesPerMs = Math.max(settings.samplesPerMs, Math.min(MAX_SAMPLES_PER_MS, settings.initialSampleCount / (now() - startMs)));
    const chosen = Math.min(Math.max(settings.minInterval, Math.round(bytesPerMs / samplesPerMs)), MAX_INTERVAL);
    return chosen < 32 ? settings.minInterval : chosen;
  }

  return {
    /** @param {number} firstInterval @param {SamplerSettings} newSettings */
    start: function gcprof$startSampler(firstInterval, newSettings) {
      [settings, startMs] = [newSettings, now()];
      gcprof$startWindow(firstInterval);
    },

    isTooDense: function gcprof$isTooDense() {
      return handle !== undefined && readAllocatedBytes() - windowStartBytes > DENSE_WINDOW_SAMPLE_COUNT * interval && gcprof$chooseInterval() > 2 * interval;
    },

    /** Leaves V8's sampler to the program after the current window. */
    yieldToProgram() {
      hasYielded = true;
    },

    hasYielded: () => hasYielded,

    /** Makes the next window begin with a full collection. */
    requestCollection() {
      isCollectionRequested = true;
    },

    /** Returns the window's profile, if the sampler is on. @param {boolean} restarts */
    stop: function gcprof$stopSampler(restarts) {
      if (!handle) return undefined;
      const stopped = handle;
      handle = undefined;
      let window;
      try {
        window = { interval, nextInterval: restarts ? gcprof$chooseInterval() : 0, profile: stopped.stop() };
      } catch {
        hasYielded = true; // the program has stopped it through the inspector, taking it for its own
        return undefined;
      }
      // V8's count of allocated bytes includes what each reading skips, which is all that a clean loop has.
      if (restarts && interval === 1 && window.profile.length < SPARSE_PROFILE_LENGTH) window.nextInterval = 1;
      if (isCollectionRequested) startHeapProfile({ sampleInterval: MAX_INTERVAL, forceGC: true }).stop();
      isCollectionRequested = false;
      if (restarts) gcprof$startWindow(window.nextInterval);
      return window;
    },
  };
}

exports.createHeapSampler = createHeapSampler;
