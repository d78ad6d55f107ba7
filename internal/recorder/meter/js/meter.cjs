// The meter runs inside a profiled thread. It reads the heap counters at the edges of each turn, and streams the
// readings to the recorder, which tells it when to begin a slice of turns and when that ends. See messages.go.
//
// Functions that allocate while the sampler is on have names that start with `gcprof$`, which is how the recorder tells
// their garbage from the program's. Code that runs for every turn uses only small integers, which no tier of V8 boxes.
'use strict';

const { createCountedEpochs } = require('./counted-epochs.cjs');
const { createReadings } = require('./readings.cjs');
const { preventInlining, trampolines } = require('./trampolines.cjs');
const { createTurnWrapper } = require('./turn-function.cjs');

/**
 * A runtime's counters.
 * @typedef {object} Counters
 * @property {Record<string, any>} info See RuntimeInfo in messages.go.
 * @property {boolean} isAllocationFree Whether `update` and `readClock` allocate nothing.
 * @property {() => void} update Refreshes `values`.
 * @property {Float64Array} values
 * @property {number} heapIndex Of the heap's size in `values`.
 * @property {number} offHeapIndex
 * @property {number} progressIndex Of the bytes ever allocated, or else the heap's size.
 * @property {Int32Array} [allocatedKilobytes] One element, to which the meter adds what the program allocates.
 * @property {number} [workIndex] Of the work done, where the runtime counts it.
 * @property {Float64Array} sharedBytes One element: the off-heap bytes ever allocated that `values` leaves out.
 * @property {(clock: Int32Array) => void} readClock Stores seconds and nanoseconds.
 * @property {() => number[][]} [takeCollections] Those since the last call, where no trace has them; see Collection in messages.go.
 * @property {(report: Record<string, unknown>, isComplete: boolean) => void} [extendReport]
 * @property {import('./heap-sampler.cjs').HeapSampler} [sampler] One that stops without a collection.
 * @property {import('./offheap-profiler.cjs').OffHeapProfiler} [offHeapProfiler]
 * @property {() => void} [restore] Undoes any change to the runtime.
 */

/**
 * See Plan in messages.go.
 * @typedef {object} Plan
 * @property {number} turns
 * @property {number} ms
 * @property {number} work
 * @property {boolean} everyTurn
 * @property {boolean} whole
 * @property {boolean} skipsTurns
 * @property {number} interval
 * @property {import('./heap-sampler.cjs').SamplerSettings | null} sampler
 */

/** The kinds of segment; see SegmentKind in messages.go. */
const [IDLE, INSIDE, OUTSIDE, OWN, CALIBRATION] = [0, 1, 2, 3, 4];
const KIND_BITS = 3;

/** Elapsed time is counted in ticks of 2 ** 20 ns. */
const TICKS_PER_SECOND = 954;
const REPORT_TICKS = TICKS_PER_SECOND >> 1;
const MAX_INTEGER = 2 ** 30 - 1;

/** Turns are batched once so many in a row took less than QUICK_TURN_NS each on average. A batch lasts BATCH_NS. */
const [QUICK_TURN_COUNT, QUICK_TURN_NS, BATCH_NS] = [256, 10_000, 100_000];
/** A report is sent when the window holds about so many samples. */
const WINDOW_SAMPLE_COUNT = 12_000;
/** Or after this many buffers of readings, which the recorder must keep until the trace is flushed. */
const MAX_PARTIAL_REPORT_COUNT = 8;
/** And when a poll finds the off-heap counter changed by this much, since the recorder may have to start its profiler. */
const URGENT_OFF_HEAP_BYTES = 8 << 20;
/** The least that a segment allocated if the heap shrank in it. */
const MIN_YOUNG_GENERATION_BYTES = 1 << 20;
/** A thread whose gcprof was killed goes on after this long. */
const DETACH_TIMEOUT_MS = 120_000;

/**
 * Makes the meter, as the global `gcprof`.
 * @param {Counters} counters
 */
function install(counters) {
  const global = /** @type {any} */ (globalThis);
  const { stringify } = JSON;
  const { values, allocatedKilobytes, progressIndex, isAllocationFree, sampler, takeCollections } = counters;
  const clock = new Int32Array(2);
  const readings = createReadings(counters, clock);
  /** `values` modulo 2 ** 32. */
  const integers = new Int32Array(values.length);
  const canBlock = typeof SharedArrayBuffer === 'function';
  /** One word that is 1 while the thread must wait for the recorder. */
  const held = new Int32Array(canBlock ? new SharedArrayBuffer(4) : new ArrayBuffer(4));
  /** @type {Record<'report' | 'readings' | 'profile', (text: string) => void> | undefined} */
  let bindings;
  /** @type {Plan | null} */
  let plan = null;
  /** @type {number[][]} */
  let collections = [];
  const reportedOffHeapBytes = new Float64Array(1);
  /** @type {ReturnType<typeof createTurnWrapper> | undefined} */
  let wrapTurn;
  /** Set once a runtime that counts has begun a census. @type {ReturnType<typeof createCountedEpochs> | undefined} */
  let countedEpochs;
  let segmentKind = IDLE;
  let isBusy = false; // the recorder can interrupt the meter itself
  let isDirty = false; // the meter has allocated since the last reading
  let hasHadTurn = false;
  let hasUnansweredReport = false;
  let hasExited = false;
  let [lastHeapBytes, remainderBytes, partialReportCount] = [0, 0, 0];
  let scopeFlag = 0; // 1 within the scope; the bit below the epoch in a reading's flags
  let [ownBytes, lastProgress, epochDigit, epochBytes, epochLimit] = [0, 0, 0, 0, MAX_INTEGER];
  let [sampleBytes, sampleShift, windowSampleCount] = [0, 30, 0];
  let [sliceTurnCount, sliceTicks, sliceSeconds, sliceWork, lastReportTick] = [0, 0, 0, 0, 0];
  let [tickLimit, turnLimit, workLimit] = [0, 0, 0];
  let [quickTurnCount, quickNs, batchTurnCount, batchNs, turnSeconds, turnNanoseconds] = [0, 0, 0, 0, 0, 0];

  /** Ends the current segment. @type {(turnCount: number, lastTurnNs: number) => void} */
  const takeReading = preventInlining(function gcprof$takeReading(turnCount, lastTurnNs) {
    counters.update();
    counters.readClock(clock);
    readings.append(segmentKind | ((2 * epochDigit + scopeFlag) << KIND_BITS), turnCount, lastTurnNs, ownBytes);
    integers.set(values);
    let growth = (integers[progressIndex] - lastProgress) | 0;
    const heapGrowth = (integers[counters.heapIndex] - lastHeapBytes) | 0;
    lastProgress = integers[progressIndex];
    lastHeapBytes = integers[counters.heapIndex];
    if (allocatedKilobytes && (segmentKind === INSIDE || segmentKind === OUTSIDE)) {
      // V8 counts the whole allocation buffer that each reading gives back. Without a collection, the heap's growth is exact.
      if (heapGrowth >= 0 && growth - heapGrowth < MIN_YOUNG_GENERATION_BYTES >> 1) growth = heapGrowth;
      remainderBytes += Math.min(Math.max(growth, 0), MAX_INTEGER - 1024);
      allocatedKilobytes[0] += remainderBytes >> 10;
      remainderBytes &= 1023;
    }
    ownBytes = 0;
    if (segmentKind !== INSIDE && segmentKind !== OUTSIDE) return;
    const bytes = growth < 0 ? MIN_YOUNG_GENERATION_BYTES : Math.min(growth, MAX_INTEGER >> 1);
    if (segmentKind === INSIDE) epochBytes = Math.min(epochBytes, MAX_INTEGER >> 1) + bytes;
    sampleBytes = Math.min(sampleBytes, MAX_INTEGER >> 1) + bytes;
    windowSampleCount = Math.min(windowSampleCount, MAX_INTEGER >> 1) + (sampleBytes >> sampleShift);
    sampleBytes -= (sampleBytes >> sampleShift) << sampleShift;
  });

  /** Ends a segment of the program's. The meter's own work may follow. @param {number} turnCount @param {number} lastTurnNs */
  function gcprof$closeSegment(turnCount, lastTurnNs) {
    takeReading(turnCount, lastTurnNs);
    segmentKind = OWN;
    if (takeCollections) gcprof$timeCollections(takeCollections, false);
  }

  /**
   * For a runtime that lists collections without times: gives them that of the last reading, or a later one if they
   * are in the meter's own segment. Taking the list can itself set off one of those.
   * @param {() => number[][]} take
   * @param {boolean} areOwn
   */
  function gcprof$timeCollections(take, areOwn) {
    const found = take();
    counters.update();
    integers.set(values);
    const isLastOwn = ((integers[progressIndex] - lastProgress) | 0) < 0;
    lastProgress = integers[progressIndex];
    if (isLastOwn) found.push(...take());
    for (let i = 0; i < found.length; i++) collections.push([clock[0], clock[1] + (areOwn || (isLastOwn && i === found.length - 1) ? 1 : 0), ...found[i]]);
  }

  /** Begins a segment of the program's. @param {number} kind @returns {void} */
  function gcprof$openSegment(kind) {
    if (isDirty && takeCollections) gcprof$timeCollections(takeCollections, true);
    const heapBytes = lastProgress;
    if (isDirty || !isAllocationFree) takeReading(0, 0);
    if (!isAllocationFree) {
      // This segment holds one reading, as the program's will.
      const ownHeapBytes = lastProgress;
      segmentKind = CALIBRATION;
      takeReading(0, 0);
      if (takeCollections && (((ownHeapBytes - heapBytes) | 0) < 0 || ((lastProgress - ownHeapBytes) | 0) < 0)) {
        segmentKind = OWN;
        isDirty = true;
        return gcprof$openSegment(kind);
      }
    }
    segmentKind = kind;
    turnSeconds = clock[0];
    turnNanoseconds = clock[1];
    isDirty = isBusy = false;
  }

  /** @param {number} interval */
  function gcprof$beginWindow(interval) {
    if (counters.info.countsAllocations && interval === 1) {
      countedEpochs ??= createCountedEpochs();
      meter.trampoline = countedEpochs.trampoline;
      epochDigit = countedEpochs.getEpochId();
    }
    epochLimit = Math.min(interval || MAX_INTEGER, MAX_INTEGER >> 1);
    sampleShift = interval && !counters.info.countsAllocations ? Math.min(31 - Math.clz32(Math.max(interval, 32)), 29) : 30;
    windowSampleCount = 0;
  }

  function gcprof$beginSlice() {
    const { interval, sampler: settings } = /** @type {Plan} */ (plan);
    isDirty = true;
    if (settings) sampler?.start(interval, settings);
    gcprof$beginWindow(interval);
    counters.update();
    counters.readClock(clock);
    sliceWork = counters.workIndex === undefined ? 0 : values[counters.workIndex];
    sliceSeconds = clock[0];
    sliceTicks = clock[1] >> 20;
    sliceTurnCount = lastReportTick = batchTurnCount = batchNs = 0;
    gcprof$closeSegment(0, 0);
  }

  /** The ticks from the start of the slice to the last reading of the clock. */
  function gcprof$getElapsedTicks() {
    return (clock[0] - sliceSeconds) * TICKS_PER_SECOND + (clock[1] >> 20) - sliceTicks;
  }

  /**
   * V8 names a sample's file and line when sampling stops, and only if its script is still alive, which a main module
   * that has finished is not. A stack trace keeps the scripts that are running alive.
   * @type {Error[]}
   */
  const stackTraces = [];
  let stackTraceCount = 0;
  function gcprof$retainScripts() {
    const limit = Error.stackTraceLimit;
    Reflect.set(Error, 'stackTraceLimit', 64);
    stackTraces[stackTraceCount < 32 ? stackTraceCount : 16 + (stackTraceCount % 16)] = new Error('gcprof');
    stackTraceCount++;
    Reflect.set(Error, 'stackTraceLimit', limit);
  }

  /**
   * Sends the readings so far. A complete report also has the window's samples, and flushes the trace of collections.
   * @type {(reason: string, detail: string, isComplete: boolean) => void}
   */
  const sendReport = preventInlining(function gcprof$sendReport(reason, detail, isComplete) {
    isDirty = true;
    if (!bindings || meter.isDetached) return void readings.take();
    const { text, originSeconds } = readings.take();
    const work = counters.workIndex === undefined ? 0 : values[counters.workIndex] - sliceWork;
    /** @type {Record<string, unknown>} */
    const report = { reason, detail, originSeconds, collections, work, turnName: meter.turnName, hasAsyncTurns: meter.hasAsyncTurns };
    collections = [];
    reportedOffHeapBytes[0] = values[counters.offHeapIndex];
    if (isComplete) {
      lastReportTick = gcprof$getElapsedTicks();
      partialReportCount = 0;
      if (!counters.info.countsAllocations) gcprof$retainScripts();
      const window = sampler?.stop(reason === 'progress');
      if (window) {
        Object.assign(report, { profileInterval: window.interval, nextInterval: window.nextInterval });
        bindings.profile(window.profile);
      }
      if (window?.nextInterval) gcprof$beginWindow(window.nextInterval);
      report.hasForeignSampler = sampler?.hasYielded() ?? false;
      windowSampleCount = 0;
    }
    counters.extendReport?.(report, isComplete);
    bindings.readings(text);
    bindings.report(stringify(report));
  });

  function gcprof$sendProgress() {
    sendReport('progress', '', true);
  }

  /** Sends a report if one is due. A runtime that counts must run alike every time, so the clock has no say there. */
  function gcprof$reportIfDue() {
    const isDue = !counters.info.countsAllocations && (gcprof$getElapsedTicks() - lastReportTick >= REPORT_TICKS || windowSampleCount >= WINDOW_SAMPLE_COUNT);
    if (isDue || readings.isFull()) sendReport('progress', '', isDue || (!counters.info.countsAllocations && ++partialReportCount >= MAX_PARTIAL_REPORT_COUNT));
  }

  /** Ends the slice, whose last segment is closed. @param {string} reason @param {string} detail @param {boolean} holds */
  function gcprof$endSlice(reason, detail, holds) {
    plan = null;
    segmentKind = IDLE;
    if (holds && bindings && !meter.isDetached) {
      hasUnansweredReport = true;
      meter.hold();
    }
    sendReport(reason, detail, true);
    isBusy = false;
  }

  /** Begins the slice that the recorder has asked for, if any. @param {number} kind */
  function gcprof$beginPlannedSlice(kind) {
    isBusy = true;
    if (!plan || segmentKind !== IDLE) return (isBusy = false);
    gcprof$beginSlice();
    gcprof$openSegment(kind);
    return true;
  }

  /** The nanoseconds from the start of the turn to the last reading of the clock, at most a second. */
  function gcprof$getTurnNs() {
    const seconds = clock[0] - turnSeconds;
    return seconds > 1 ? 1_000_000_000 : Math.min(clock[1] - turnNanoseconds + (seconds === 0 ? 0 : 1_000_000_000), 1_000_000_000);
  }

  /** Closes the turns of the current segment. Returns whether the slice goes on. @param {number} lastTurnNs */
  function gcprof$closeTurns(lastTurnNs) {
    gcprof$closeSegment(batchTurnCount + 1, lastTurnNs);
    sliceTurnCount = Math.min(sliceTurnCount + batchTurnCount + 1, MAX_INTEGER);
    batchTurnCount = batchNs = 0;
    if (countedEpochs) {
      epochDigit = countedEpochs.endTurn(epochBytes);
      epochBytes = 0;
    } else if (epochBytes >= epochLimit) {
      epochBytes = 0;
      epochDigit = (epochDigit + 1) & (trampolines.length - 1);
      meter.trampoline = trampolines[epochDigit];
    }
    const hasWorkLeft = workLimit === 0 || values[counters.workIndex ?? 0] - sliceWork < workLimit;
    if ((turnLimit > 0 && sliceTurnCount >= turnLimit) || (tickLimit > 0 && gcprof$getElapsedTicks() >= tickLimit) || !hasWorkLeft) {
      gcprof$endSlice('paused', '', true);
      return false;
    }
    gcprof$reportIfDue();
    return true;
  }

  const meter = {
    info: counters.info,
    counters,
    preventInlining,
    /** What to call the next turn through. */
    trampoline: trampolines[0],
    /** Whether part of a turn has run from the event loop, where its stacks do not show the call of the turn. */
    hasAsyncTurns: false,
    turnName: '',
    /** Whether the recorder has left for good. */
    isDetached: false,
    /** Whether a slice is under way. */
    isMeasuring: () => plan !== null,
    /** Set by a loop that gcprof drives. It is called when a slice may begin, and then calls beginDrivenSlice. @type {(() => void) | null} */
    onSlice: null,
    /** What to undo when the meter is removed. @type {(() => void)[]} */
    cleanups: [],

    /** Takes the recorder's bindings off the global object. */
    connect: function gcprof$connect() {
      bindings = { report: global.gcprof$report, readings: global.gcprof$readings, profile: global.gcprof$profile };
      for (const name of Object.keys(bindings)) delete global[`gcprof$${name}`];
    },

    /** Begins a slice, at once or when the thread stops waiting. @param {Plan} next */
    begin: function gcprof$begin(next) {
      if (isBusy || plan) return false;
      // The recorder has not seen the report yet, and would not want this slice if it had.
      if (hasExited || (next.whole && hasUnansweredReport && !next.skipsTurns)) return true;
      hasUnansweredReport = false;
      plan = next;
      [turnLimit, tickLimit, workLimit] = [Math.min(next.turns, MAX_INTEGER), Math.ceil((next.ms * TICKS_PER_SECOND) / 1000) | 0, next.work];
      if (meter.onSlice && !next.whole) meter.onSlice();
      else if (next.whole) gcprof$beginPlannedSlice(INSIDE);
      meter.release();
      return true;
    },

    /** Makes the slice end with the current turn. */
    pause: function gcprof$pause() {
      if (plan) turnLimit = 1;
    },

    /** Reports from the middle of a segment. Returns false if the meter was interrupted at work. */
    flush: function gcprof$flush() {
      if (isBusy) return false;
      if (segmentKind === IDLE) {
        counters.extendReport?.({}, true);
        return true;
      }
      meter.runUncounted(gcprof$sendProgress);
      return true;
    },

    /** Is `flush` if a report is due. */
    poll: function gcprof$poll() {
      if (isBusy || segmentKind === IDLE) return;
      meter.runUncounted(function gcprof$pollSampler() {
        gcprof$retainScripts();
        const offHeapChange = Math.abs(values[counters.offHeapIndex] - reportedOffHeapBytes[0]);
        if (sampler?.isTooDense() || (counters.offHeapProfiler && offHeapChange > URGENT_OFF_HEAP_BYTES)) gcprof$sendProgress();
        else gcprof$reportIfDue();
      });
    },

    /** Whether the off-heap counter has changed since the last reading. It catches storage that a turn allocates and frees. */
    probeOffHeap: function gcprof$probeOffHeap() {
      if (isBusy || segmentKind !== INSIDE) return false;
      const previous = integers[counters.offHeapIndex];
      counters.update();
      return Math.abs((values[counters.offHeapIndex] - previous) | 0) >= 1024;
    },

    /**
     * Ends the slice wherever it is, and tells the recorder why. Unless the reason is 'stopped', the thread should then wait.
     * @param {string} reason
     * @param {string} detail
     * @param {number} lastTurnNs The duration of the turn that ends here, if it is not the time since it began.
     */
    end: function gcprof$end(reason, detail = '', lastTurnNs = 0) {
      if (reason === 'stopped' && isBusy) return false;
      isBusy = true;
      hasExited ||= reason === 'exit';
      if (segmentKind !== IDLE) gcprof$closeSegment(segmentKind === INSIDE && !plan?.whole ? batchTurnCount + 1 : 0, lastTurnNs);
      gcprof$endSlice(reason, detail, reason !== 'stopped');
      return true;
    },

    /** Leaves bytes of the meter's own out of the current segment. @param {number} bytes */
    excludeBytes: function gcprof$excludeBytes(bytes) {
      if (segmentKind !== IDLE) ownBytes = Math.min(ownBytes + bytes, MAX_INTEGER);
    },

    /** Returns the heap's size, for calibration between slices. */
    readHeapBytes: function gcprof$readHeapBytes() {
      counters.update();
      return values[counters.heapIndex];
    },

    /** Returns the least that a call allocates. @param {() => unknown} action */
    measureBytes: function gcprof$measureBytes(action) {
      let least = Infinity;
      for (let i = 0; i < 4; i++) {
        const first = meter.readHeapBytes();
        const second = meter.readHeapBytes();
        action();
        const bytes = meter.readHeapBytes() - 2 * second + first;
        if (bytes >= 0) least = Math.min(least, bytes);
      }
      return least < Infinity ? least | 0 : 0;
    },

    /** Begins a turn in a program that has its own loop. */
    beginTurn: function gcprof$beginTurn() {
      if (!hasHadTurn) {
        hasHadTurn = true;
        meter.end('first-turn');
        meter.wait();
      }
      if (segmentKind === IDLE) return void gcprof$beginPlannedSlice(INSIDE);
      isBusy = true;
      if (segmentKind !== OUTSIDE) return void (isBusy = false);
      gcprof$closeSegment(0, 0);
      gcprof$openSegment(INSIDE);
    },

    /** Ends that turn. With `beginsNext`, the next one begins at once. @param {boolean} beginsNext */
    endTurn: function gcprof$endTurn(beginsNext) {
      isBusy = true;
      if (segmentKind !== INSIDE || plan?.whole) return void (isBusy = false);
      if (gcprof$closeTurns(0)) return gcprof$openSegment(beginsNext ? INSIDE : OUTSIDE);
      meter.wait();
      gcprof$beginPlannedSlice(beginsNext ? INSIDE : OUTSIDE);
    },

    /** Begins the first turn of a slice in a loop that gcprof drives. Returns false if the slice was stopped already. */
    beginDrivenSlice: function gcprof$beginDrivenSlice() {
      return gcprof$beginPlannedSlice(INSIDE);
    },

    /** Ends a turn in that loop, and begins the next. Returns false if the slice is over. */
    endDrivenTurn: function gcprof$endDrivenTurn() {
      isBusy = true;
      if (segmentKind !== INSIDE) return (isBusy = false);
      let lastTurnNs = 0;
      if (quickTurnCount >= QUICK_TURN_COUNT) {
        counters.readClock(clock);
        lastTurnNs = Math.max(gcprof$getTurnNs(), 1);
        turnSeconds = clock[0];
        turnNanoseconds = clock[1];
        batchNs += lastTurnNs;
        if (lastTurnNs >= BATCH_NS) quickTurnCount = 0;
        else if (batchNs < BATCH_NS && sliceTurnCount + batchTurnCount + 1 !== turnLimit) {
          batchTurnCount++;
          isBusy = false;
          return true;
        } else if (batchNs > 2 * QUICK_TURN_NS * (batchTurnCount + 1)) quickTurnCount = 0;
      }
      if (!gcprof$closeTurns(lastTurnNs)) return false;
      if (lastTurnNs === 0 && isAllocationFree && !plan?.everyTurn) {
        quickNs = quickTurnCount === 0 ? 0 : quickNs;
        quickNs += Math.min(gcprof$getTurnNs(), QUICK_TURN_COUNT * QUICK_TURN_NS);
        quickTurnCount = quickNs < QUICK_TURN_COUNT * QUICK_TURN_NS && gcprof$getTurnNs() < BATCH_NS ? quickTurnCount + 1 : 0;
      }
      gcprof$openSegment(INSIDE);
      return true;
    },

    /** Says whether the function that the run has as its scope is running from now on. @param {boolean} isInScope */
    setScope: function gcprof$setScope(isInScope) {
      if (isBusy || segmentKind !== INSIDE) return void (scopeFlag = isInScope ? 1 : 0);
      isBusy = true;
      gcprof$closeSegment(0, 0);
      scopeFlag = isInScope ? 1 : 0;
      if (readings.isFull()) sendReport('progress', '', true);
      gcprof$openSegment(INSIDE);
    },

    /** Runs gcprof's own code in the middle of a segment, without counting what it allocates. @template T @param {() => T} action */
    runUncounted: function gcprof$runUncounted(action) {
      if (isBusy || segmentKind === IDLE) return action();
      const kind = segmentKind;
      isBusy = true;
      gcprof$closeSegment(0, 0);
      isDirty = true;
      try {
        return action();
      } finally {
        if (readings.isFull()) sendReport('progress', '', false);
        gcprof$openSegment(kind);
      }
    },

    /** The time from the start of the slice to the last turn's end, in about milliseconds. */
    getElapsedTicks: gcprof$getElapsedTicks,

    /** Replaces the function of --turn; see turn-function.cjs. @type {ReturnType<typeof createTurnWrapper>} */
    wrapTurn: (...args) => (wrapTurn ??= createTurnWrapper(global.gcprof))(...args),

    hold() {
      held[0] = 1;
    },

    /** Blocks while the thread is held. The inspector is still served, and that is how it is released. */
    wait: preventInlining(function gcprof$wait() {
      for (let waitedMs = 0; held[0] === 1 && waitedMs < DETACH_TIMEOUT_MS; waitedMs += 2) {
        if (canBlock) Atomics.wait(held, 0, 1, 2);
      }
    }),

    release: function gcprof$release() {
      held[0] = 0;
      if (canBlock) Atomics.notify(held, 0);
    },

    /** Releases a thread, unless it waits for the recorder to read a report. */
    resume: function gcprof$resume() {
      if (!hasUnansweredReport) meter.release();
    },

    /** Lets the thread go on unmeasured. */
    detach: function gcprof$detach() {
      meter.isDetached = true;
      sampler?.stop(false);
      counters.offHeapProfiler?.stop();
      plan = null;
      segmentKind = IDLE;
      stackTraces.length = 0;
      meter.release();
    },

    /** Leaves a thread that gcprof did not start as it found it. Returns whether that takes a full collection too. */
    uninstall() {
      meter.detach();
      for (const cleanup of meter.cleanups.splice(0).reverse()) cleanup();
      counters.restore?.();
      delete global.gcprof;
      return counters.offHeapProfiler?.wasStarted() ?? false;
    },
  };
  Object.defineProperty(globalThis, 'gcprof', { value: meter, configurable: true });
  return meter;
}

/** @typedef {ReturnType<typeof install>} Meter */

exports.install = install;
