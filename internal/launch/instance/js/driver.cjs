// Loads a workload and calls its turns when gcprof says so. A turn lasts until its promise has
// settled, and the microtasks, ticks and immediates that it scheduled have run.
'use strict';

const { pathToFileURL } = require('node:url');
const { findWorkload } = require('./exports.cjs');
const { createScheduler } = require('./scheduled-work.cjs');

/** @type {import('./meter.cjs').Meter} */
const meter = /** @type {any} */ (globalThis).gcprof;
// The workload may replace the timers with fakes.
const { setImmediate: scheduleImmediate } = globalThis;
const scheduler = createScheduler(meter, 1);

/** If gcprof was killed and says nothing for this long, the process ends. */
const ABANDON_TIMEOUT_MS = 600_000;
let lastRequestMs = Date.now();

const workload = {
  /** @type {import('./exports.cjs').Workload} */
  module: { turn() {} },
  /** @type {unknown} */
  state: undefined,
  /** The index of the next turn. */
  index: 0,
};

/** Says in one line what was thrown, and where. @param {string} during @param {any} error */
function gcprof$describeError(during, error) {
  if (!(error instanceof Error)) return `${during} threw ${require('node:util').inspect(error, { breakLength: Infinity })}`;
  const positions = String(error.stack).split('\n').map((line) => /^\s+at (?:.*? \()?(.*:\d+:\d+)\)?$/.exec(line)?.[1]);
  const position = positions.find((text) => text && !text.includes(__dirname) && !/^(async )?(node|ext):|^<?(anonymous|eval)/.test(text));
  return `${during} threw ${error.name}: ${error.message.split('\n')[0]}${position ? ` at ${decodeURI(position.replace('file://', ''))}` : ''}`;
}

/**
 * Runs a job from the event loop. Under the evaluation that asks for it, the inspector could not interrupt it.
 * @template T
 * @param {() => Promise<T>} job
 * @returns {Promise<T>}
 */
const runFromEventLoop = (job) => new Promise((resolve) => scheduleImmediate(() => resolve(job())));

/** The workload's turn, which must keep a frame of its own. @type {Function} */
let turn;
/** With `undefined` in place of `null`, V8 would make this an array of doubles, and box the index. @type {unknown[]} */
const turnArguments = [null, 0];
/** @type {unknown[]} */
const NO_ARGUMENTS = [];
let [isTurnOpen, isPending, isWaiting, hasRejected, yieldCount] = [false, false, false, false, 0];
/** @type {unknown} */
let rejection;
/** What the driver allocates to yield to the event loop, and to observe a promise. */
let [yieldBytes, observerBytes] = [0, 0];

function gcprof$onFulfilled() {
  isPending = false;
  if (isWaiting) gcprof$yield();
}

/** @param {unknown} reason */
function gcprof$onRejected(reason) {
  hasRejected = true;
  rejection = reason;
  gcprof$onFulfilled();
}

function gcprof$yield() {
  isWaiting = false;
  meter.hasAsyncTurns = true;
  meter.excludeBytes(yieldBytes);
  yieldCount++;
  scheduleImmediate(gcprof$runTurns);
}

/** Runs turns until the slice ends, or one of them has to wait. */
function gcprof$runTurns() {
  try {
    do {
      if (!isTurnOpen) {
        isTurnOpen = true;
        yieldCount = 0;
        scheduler.noteTurnStart();
        turnArguments[1] = workload.index++;
        const result = meter.trampoline(turn, workload.module, turnArguments);
        if (typeof result === 'object' && typeof result?.then === 'function') {
          isPending = true;
          meter.excludeBytes(observerBytes);
          result.then(gcprof$onFulfilled, gcprof$onRejected);
        }
        meter.trampoline(scheduler.drainJobs, process, NO_ARGUMENTS);
      }
      if (isPending) return void (isWaiting = meter.hasAsyncTurns = true);
      if (hasRejected) throw rejection;
      if (scheduler.needsEventLoop(yieldCount)) return gcprof$yield();
      isTurnOpen = false;
    } while (meter.endDrivenTurn());
  } catch (error) {
    meter.end('failed', gcprof$describeError(`turn ${workload.index - 1}`, error));
  }
  lastRequestMs = Date.now();
}

function gcprof$runSlice() {
  if (meter.beginDrivenSlice()) gcprof$runTurns();
}

/** Resolves to the least that an iteration of the event loop allocates. */
function measureYieldBytes() {
  return new Promise((resolve) => {
    let [least, previous, remaining] = [Infinity, 0, 16];
    (function gcprof$measureYield() {
      const before = meter.readHeapBytes();
      const after = meter.readHeapBytes();
      const bytes = before - previous - (after - before);
      if (previous > 0 && bytes >= 0) least = Math.min(least, bytes);
      previous = meter.readHeapBytes();
      if (remaining-- > 0) scheduleImmediate(gcprof$measureYield);
      else resolve(least < Infinity ? least | 0 : 0);
    })();
  });
}

/** @param {string} file @param {string[]} args @param {unknown} namespace The file's exports, if it has run already. */
async function load(file, args, namespace) {
  process.argv.splice(1, Infinity, file, ...args);
  yieldBytes = await measureYieldBytes();
  const unsettled = [0, 1, 2, 3].map(() => new Promise(() => {}));
  observerBytes = meter.measureBytes(() => unsettled.pop()?.then(gcprof$onFulfilled, gcprof$onRejected));
  let during = 'loading it';
  try {
    const module = findWorkload(namespace ?? (await import(pathToFileURL(file).href)));
    if (!module) return { error: 'its export named turn is not a function' };
    during = 'setup';
    workload.module = module;
    turnArguments[0] = workload.state = await module.setup?.();
    turn = meter.preventInlining(module.turn);
    return {};
  } catch (error) {
    return { error: gcprof$describeError(during, error) };
  }
}

async function output() {
  try {
    return workload.module.output ? require('./digest.cjs').digestOutput(await workload.module.output(workload.state)) : {};
  } catch (error) {
    return { error: gcprof$describeError('output', error) };
  }
}

/** @param {unknown} [namespace] The workload's exports, if it has run already. */
exports.startDriver = (namespace) => {
  // The workload's children must not open inspectors of their own.
  process.execArgv = process.execArgv.filter((flag) => !flag.startsWith('--inspect'));
  // Nothing else keeps the process alive.
  setInterval(function gcprof$watchRecorder() {
    if (Date.now() - lastRequestMs > ABANDON_TIMEOUT_MS && !meter.isMeasuring()) process.exit(2);
  }, ABANDON_TIMEOUT_MS);
  meter.onSlice = () => void scheduleImmediate(gcprof$runSlice);
  Object.defineProperty(meter, 'digest', { get: () => require('./digest.cjs') });
  Object.assign(meter, {
    workload,
    load: (/** @type {string} */ file, /** @type {string[]} */ args) => runFromEventLoop(() => load(file, args, namespace)),
    output: () => runFromEventLoop(output),
    quit() {
      meter.detach();
      scheduleImmediate(() => process.exit());
    },
  });
};
