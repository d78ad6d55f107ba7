// Runs in a page or a web worker before any of its own scripts. It makes each animation frame a turn, and tells
// gcprof when the thread starts, and when it is about to lose a worker.
'use strict';

const { createFrameCallbacks } = require('./frame-callbacks.cjs');
const { install } = require('./meter.cjs');
const { createClockReader } = require('./portable-counters.cjs');

const global = /** @type {any} */ (globalThis);
const isPage = typeof document === 'object';
const clock = performance.now.bind(performance);
const { setInterval: repeat } = globalThis;

const HEAP_NUMBER = 12; // with pointer compression
const TICK_MS = 250;
// A loop that has run for a while and stops is over. One that has hardly begun may be waiting for its assets.
const [LONG_LOOP_TURNS, QUIET_TICKS, QUIET_TICKS_AT_FIRST] = [20, 4, 12];

/** @param {{frames: boolean, endsWhenIdle: boolean}} settings */
function start({ frames, endsWhenIdle }) {
  const retained = [null];
  const values = new Float64Array(2);
  const frameTimes = new Float64Array(2);
  const [LAST_FRAME, FRAME_BEFORE] = [0, 1];
  // The collections come from a trace, outside the thread. The heap's counter includes ArrayBuffer storage.
  const meter = install({
    info: { name: 'chromium', heapNumberSize: HEAP_NUMBER, timeOriginMs: performance.timeOrigin, hasHeapCounter: isPage },
    isAllocationFree: false,
    values,
    heapIndex: 0,
    offHeapIndex: 1,
    progressIndex: 0,
    sharedBytes: new Float64Array(1),
    update: function gcprof$update() {
      if (isPage) values[0] = (retained[0] = global.performance.memory).usedJSHeapSize;
    },
    readClock: createClockReader(clock),
  });

  // A browser's thread serves no commands while it spins, but it does while the debugger has it paused.
  let held = !isPage; // a new worker is paused before its first script
  let paused = held;
  const pause = meter.preventInlining(function gcprof$pause() {
    // oxlint-disable-next-line no-debugger
    debugger;
  });
  /** @param {string} news */
  const tell = (news) => global.gcprof$browser(news);
  /** @param {string} news */
  function gcprof$tellAndWait(news) {
    meter.hold();
    tell(news);
    meter.wait();
  }
  Object.assign(meter, {
    hold: () => void (held = true),
    wait() {
      paused = true;
      // V8 may pass over a debugger statement when a pause has been asked for, and a resume may come late.
      // oxlint-disable-next-line no-unmodified-loop-condition
      while (held) pause();
      paused = false;
    },
    release() {
      if (held && paused) tell('resume');
      held = paused = false;
    },
    isHeld: function gcprof$isHeld() {
      return held;
    },
    awaitsFrame: () => requested,
  });

  let turns = 0;
  let quiet = 0;
  let inFrame = false;
  let requested = false; // a frame is on its way, however slow the machine
  const { beginTurn } = meter;
  function gcprof$countTurn() {
    quiet = 0;
    if (turns === 0 && endsWhenIdle) repeat(gcprof$endIfIdle, TICK_MS);
    turns = Math.min(turns + 1, LONG_LOOP_TURNS);
    if (held) meter.wait(); // it has ended between two turns, and the sampler is still on
  }
  meter.beginTurn = function gcprof$beginTurn() {
    gcprof$countTurn();
    beginTurn();
  };

  function gcprof$endIfIdle() {
    if (requested || (isPage && document.readyState !== 'complete')) quiet = 0;
    if (++quiet !== (turns < LONG_LOOP_TURNS ? QUIET_TICKS_AT_FIRST : QUIET_TICKS)) return;
    // The last frame has no next one to end it, and is taken to be as long as the one before.
    const lastFrameMs = frameTimes[FRAME_BEFORE] ? Math.min(frameTimes[LAST_FRAME] - frameTimes[FRAME_BEFORE], 1000) : 1000 / 60;
    meter.end('exit', '0', inFrame ? Math.ceil(lastFrameMs * 1e6) : 0);
  }

  const { requestAnimationFrame: request } = globalThis;
  if (frames && request) {
    const callbacks = createFrameCallbacks(meter);
    // A turn lasts from one frame to the next, so it has the promises, timers and events between them too.
    const beginFrame = function gcprof$beginFrame(/** @type {number} */ time) {
      requested = false;
      callbacks.beginFrame();
      frameTimes[FRAME_BEFORE] = frameTimes[LAST_FRAME];
      frameTimes[LAST_FRAME] = time;
      if (!inFrame) {
        inFrame = true;
        return meter.beginTurn();
      }
      gcprof$countTurn();
      meter.excludeBytes(HEAP_NUMBER); // the argument
      meter.endTurn(true);
    };
    globalThis.requestAnimationFrame = function requestAnimationFrame(callback) {
      if (!requested) request(beginFrame);
      requested = true;
      return request(callbacks.wrap(callback));
    };
  }

  // A worker's samples die with it, so gcprof fetches them first.
  if (typeof Worker === 'function') {
    const { terminate } = Worker.prototype;
    Worker.prototype.terminate = function gcprof$terminate() {
      gcprof$tellAndWait('stopping');
      terminate.call(this);
    };
  }
  const { close } = globalThis;
  globalThis.close = function gcprof$close() {
    meter.end('exit', '0');
    meter.wait();
    close();
  };

  if (isPage) gcprof$tellAndWait('start');
}

exports.start = (/** @type {Parameters<typeof start>[0]} */ settings) => {
  if (!isPage || window === window.top) start(settings);
};
