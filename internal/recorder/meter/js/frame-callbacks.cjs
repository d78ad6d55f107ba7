// Calls a page's animation-frame callbacks through the meter's trampoline, so that their samples carry their frame.
// The wrappers are pooled, since a closure for each request would count as the page's garbage.
'use strict';

/** @typedef {{callback: Function | null, run: (time: number) => void}} Slot */

/** @param {import('./meter.cjs').Meter} meter */
function createFrameCallbacks(meter) {
  /** @type {unknown[]} */
  const callbackArguments = [null];
  /** A callback that is requested in one frame has run, or was cancelled, by the end of the next. @type {Slot[][]} */
  const pools = [[], []];
  let [poolIndex, usedCount] = [0, 0];

  function gcprof$createSlot() {
    /** @type {Slot} */
    const slot = {
      callback: null,
      run: function gcprof$turnFrame(time) {
        const callback = /** @type {Function} */ (slot.callback);
        slot.callback = null;
        callbackArguments[0] = time;
        meter.trampoline(callback, undefined, callbackArguments);
      },
    };
    return slot;
  }

  return {
    /** Must be called before the first callback of each frame. */
    beginFrame: function gcprof$switchPool() {
      poolIndex ^= 1;
      usedCount = 0;
    },

    /** Returns what to request in place of `callback`. @param {FrameRequestCallback} callback */
    wrap: function gcprof$wrapCallback(callback) {
      if (typeof callback !== 'function') return callback; // for the browser to reject
      const slot = (pools[poolIndex][usedCount++] ??= gcprof$createSlot());
      slot.callback = callback;
      return slot.run;
    },
  };
}

exports.createFrameCallbacks = createFrameCallbacks;
