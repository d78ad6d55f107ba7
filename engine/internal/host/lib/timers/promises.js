'use strict';
// node:timers/promises.

const timers = require('../timers');

/** @typedef {{ref?: boolean, signal?: AbortSignal}} Options */

/**
 * @template {{unref(): unknown}} Handle
 * @param {(resolve: (value: unknown) => void) => Handle} start
 * @param {(handle: Handle) => void} cancel
 * @param {Options} [options]
 */
function wait(start, cancel, { ref = true, signal } = {}) {
  return new Promise((resolve, reject) => {
    const handle = start((value) => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    });
    function abort() {
      cancel(handle);
      const error = new Error('The operation was aborted', { cause: signal?.reason });
      reject(Object.assign(error, { code: 'ABORT_ERR', name: 'AbortError' }));
    }
    if (!ref) handle.unref();
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort);
  });
}

/** @param {number} [delay] @param {unknown} [value] @param {Options} [options] */
function setTimeout(delay, value, options) {
  return wait((resolve) => timers.setTimeout(resolve, delay, value), timers.clearTimeout, options);
}

/** @param {unknown} [value] @param {Options} [options] */
function setImmediate(value, options) {
  return wait((resolve) => timers.setImmediate(resolve, value), timers.clearImmediate, options);
}

/** @param {number} [delay] @param {unknown} [value] @param {Options} [options] */
async function* setInterval(delay, value, options) {
  for (;;) yield await setTimeout(delay, value, options);
}

const scheduler = {
  /** @param {number} delay @param {Options} [options] */
  wait: (delay, options) => setTimeout(delay, undefined, options),
  yield: () => setImmediate(),
};

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
