// Installs the meter in a thread of Node, Deno or the embedded engine.
'use strict';

const { install } = require('./meter.cjs');

const FATAL_SIGNAL = /^(SIG(TERM|INT|HUP|KILL|QUIT|ABRT)|1|2|3|6|9|15)$/;

const isNode = () => !process.versions.gcprof && !process.versions.deno;

function installMeter() {
  const meter = install(isNode() ? require('./node-counters.cjs').createNodeCounters() : require('./portable-counters.cjs').createPortableCounters());
  const { sampler } = meter.counters;
  if (!sampler) return meter;
  // V8 has one sampler, so a program that wants it gets it.
  const v8 = /** @type {any} */ (require('node:v8'));
  const { startHeapProfile } = v8;
  v8.startHeapProfile = function gcprof$forwardHeapProfile(/** @type {unknown} */ options) {
    sampler.yieldToProgram();
    meter.flush();
    return startHeapProfile(options);
  };
  meter.cleanups.push(() => (v8.startHeapProfile = startHeapProfile));
  return meter;
}

/**
 * Makes a thread that exits wait until its samples have been fetched.
 * @param {import('./meter.cjs').Meter} meter
 * @param {() => void} afterExit
 */
function watchExit(meter, afterExit = () => {}) {
  const target = /** @type {any} */ (process);
  let hasExited = false;
  /** @param {number | string} status */
  function gcprof$onExit(status) {
    if (hasExited) return;
    hasExited = true;
    meter.end('exit', String(status));
    meter.wait();
    afterExit();
  }

  /** @param {string} key @param {(original: Function) => Function} createReplacement */
  function replaceMethod(key, createReplacement) {
    const descriptor = Object.getOwnPropertyDescriptor(target, key);
    const value = Object.defineProperty(createReplacement(target[key]), 'name', { value: key });
    Object.defineProperty(target, key, { value, writable: true, configurable: true });
    meter.cleanups.push(() => target[key] === value && (descriptor ? Object.defineProperty(target, key, descriptor) : delete target[key]));
  }

  // A process that signals itself runs no exit listener.
  replaceMethod('kill', (kill) => function gcprof$forwardKill(/** @type {number} */ pid, /** @type {string | number} */ signal = 'SIGTERM') {
    if (pid === process.pid && FATAL_SIGNAL.test(String(signal)) && process.listenerCount(String(signal)) === 0) gcprof$onExit(signal);
    return kill.call(process, pid, signal);
  });
  if (!isNode()) {
    process.on('exit', gcprof$onExit);
    meter.cleanups.push(() => process.off('exit', gcprof$onExit));
    return;
  }
  // The recording ends after the program's own exit listeners, one of which may exit at once.
  replaceMethod('emit', (emit) => /** @this {unknown} */ function gcprof$forwardEmit(/** @type {string} */ event) {
    try {
      return emit.apply(this, arguments);
    } finally {
      if (event === 'exit') gcprof$onExit(process.exitCode ?? 0);
    }
  });
  replaceMethod('reallyExit', (reallyExit) => function gcprof$forwardExit(/** @type {number} */ status) {
    gcprof$onExit(status);
    return reallyExit.call(process, status);
  });
}

exports.installMeter = installMeter;
exports.watchExit = watchExit;
/** The entry point for a thread that is running already. */
exports.start = () => watchExit(installMeter());
