// Evaluated in a Deno thread through its inspector, so it needs none of the program's permissions. It makes the
// thread wait at each of its endings until gcprof has the samples.
'use strict';

const { installMeter, watchExit } = require('./install.cjs');
const { installNotices } = require('./notices.cjs');

const global = /** @type {any} */ (globalThis);

const MAX_POLL_INTERVAL_MS = 250;

/** @param {{id: string, isWorker: boolean, isWorkload: boolean, effectsLog: string}} settings */
exports.start = ({ id, isWorker, isWorkload, effectsLog }) => {
  if (effectsLog) require('./effects.cjs').watchDeno(effectsLog);
  const meter = installMeter();
  const notices = installNotices(meter, { id });

  const { terminate } = Worker.prototype;
  Worker.prototype.terminate = function gcprof$forwardTerminate() {
    notices.reportStopping('workers'); // a Worker does not know its inspector's ID
    return terminate.call(this);
  };
  if (isWorker) {
    const { close } = globalThis;
    globalThis.close = function gcprof$forwardClose() {
      gcprof$end(0);
      close();
    };
    return;
  }

  const { release } = meter;
  meter.release = function gcprof$release() {
    global.gcprof$start();
    release();
  };
  if (isWorkload) return watchExit(meter);

  // When the event loop runs dry, Deno shuts the inspector out before any event tells of it. So a timer keeps the
  // loop alive, and checks whether anything else does.
  const { setTimeout, setImmediate, queueMicrotask, Deno } = global;
  const { eventLoopHasMoreWork } = Deno[Deno.internal].core;
  const began = Date.now();
  addEventListener('load', () => setTimeout(gcprof$awaitEnd, 0)); // after the main module
  // Timers run when finished I/O no longer counts as work, but before the program has gone on from it.
  function gcprof$awaitEnd() {
    setImmediate(queueMicrotask, gcprof$checkForWork);
  }
  function gcprof$checkForWork() {
    if (meter.isDetached) return;
    if (eventLoopHasMoreWork()) setTimeout(gcprof$awaitEnd, Math.min((Date.now() - began) / 20, MAX_POLL_INTERVAL_MS));
    else gcprof$end(Deno.exitCode);
  }

  /** @param {number} status */
  function gcprof$end(status) {
    meter.end('exit', String(status));
    meter.wait();
  }

  /** @param {Event} event */
  function gcprof$ending(event) {
    if (!event.defaultPrevented) gcprof$end(event.type === 'unload' ? Deno.exitCode : 1);
  }
  // Only the last listener can tell whether an error is fatal, or has seen all that the others allocate.
  const endings = ['unload', 'error', 'unhandledrejection'];
  const { addEventListener: add, removeEventListener: remove } = globalThis;
  for (const type of endings) add(type, gcprof$ending);
  global.addEventListener = function (/** @type {Parameters<typeof add>} */ ...args) {
    add.apply(this ?? globalThis, args);
    if (!endings.includes(args[0])) return;
    remove(args[0], gcprof$ending);
    add(args[0], gcprof$ending);
  };
};
