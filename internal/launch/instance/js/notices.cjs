// Tells gcprof of other threads: those that this one is about to kill, and those that cannot be followed. See notice in program.go.
'use strict';

const ANSWER_TIMEOUT_MS = 30_000;

/**
 * Makes the thread ready for gcprof to open.
 * @param {import('./meter.cjs').Meter} meter
 * @param {{id: string, script?: string}} thread See ThreadInfo in program.go.
 */
function installNotices(meter, thread) {
  const global = /** @type {any} */ (globalThis);
  const { stringify } = JSON;
  let isAnswered = false;
  /** @type {((text: string) => void) | undefined} */
  let send;
  const wakeup = new Int32Array(new SharedArrayBuffer(4));
  Object.assign(meter, {
    thread,
    connectNotices() {
      send = global.gcprof$notice;
      delete global.gcprof$notice;
      return { ...thread, pid: process.pid };
    },
    answerNotice: function gcprof$answerNotice() {
      isAnswered = true;
      Atomics.notify(wakeup, 0);
    },
  });
  return {
    /** A thread that is killed has no last word, so gcprof fetches its samples first. @param {string} id */
    reportStopping: function gcprof$reportStopping(id) {
      if (!send || meter.isDetached) return;
      isAnswered = false;
      send(stringify({ stopping: id }));
      // oxlint-disable-next-line no-unmodified-loop-condition -- the inspector interrupts the wait
      for (let waitedMs = 0; !isAnswered && !meter.isDetached && waitedMs < ANSWER_TIMEOUT_MS; waitedMs += 2) Atomics.wait(wakeup, 0, 0, 2);
    },
    /** @param {string} sentence */
    reportUnfollowed: function gcprof$reportUnfollowed(sentence) {
      send?.(stringify({ unfollowed: sentence }));
    },
  };
}

/** @typedef {ReturnType<typeof installNotices>} Notices */

exports.installNotices = installNotices;
