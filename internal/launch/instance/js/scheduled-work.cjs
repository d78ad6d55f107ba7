// What a workload's driver needs to run the work that a turn has scheduled, as part of that turn.
'use strict';

/**
 * @typedef {object} Scheduler
 * @property {() => void} drainJobs Runs ticks and microtasks, if that can be done without the event loop.
 * @property {() => void} noteTurnStart
 * @property {(yieldCount: number) => boolean} needsEventLoop Whether the turn, which has yielded so often, must do so again.
 */

/** An immediate that schedules itself for ever is left to later turns after this many iterations. */
const MAX_YIELD_COUNT = 1000;
/** The event loop runs at least this often if the workload has sockets, ports or timers. */
const POLL_TICKS = 20;
const REFERENCED_COUNT = 1;

/**
 * @param {import('./meter.cjs').Meter} meter
 * @param {number} ownTimerCount
 * @returns {Scheduler}
 */
function createNodeScheduler(meter, ownTimerCount) {
  const { immediateInfo, timeoutInfo } = require('./node-internals.cjs').getInternalBinding('timers');
  const { getActiveResourcesInfo } = process;
  let [immediateCount, timerCount, lastPollTick] = [0, 0, 0];
  function gcprof$hasActiveResources() {
    return timeoutInfo[0] > ownTimerCount || getActiveResourcesInfo().some((type) => !['Timeout', 'Immediate', 'TTYWrap', 'PipeWrap'].includes(type));
  }
  return {
    drainJobs: /** @type {any} */ (process)._tickCallback,
    noteTurnStart: function gcprof$noteTurnStart() {
      immediateCount = immediateInfo[REFERENCED_COUNT];
      timerCount = timeoutInfo[0];
    },
    needsEventLoop: function gcprof$needsEventLoop(yieldCount) {
      if (immediateInfo[REFERENCED_COUNT] > immediateCount) return yieldCount < MAX_YIELD_COUNT;
      if (yieldCount > 0) return false;
      if (timeoutInfo[0] > timerCount || immediateCount > 0) return true;
      const tick = meter.getElapsedTicks();
      if (tick >= lastPollTick && tick < lastPollTick + POLL_TICKS) return false;
      lastPollTick = tick;
      return meter.runUncounted(gcprof$hasActiveResources);
    },
  };
}

/** Where the queues cannot be read, every turn ends with one iteration of the event loop. @type {Scheduler} */
const portableScheduler = {
  drainJobs: function gcprof$drainJobs() {},
  noteTurnStart: function gcprof$noteTurnStart() {},
  needsEventLoop: function gcprof$needsEventLoop(yieldCount) {
    return yieldCount === 0;
  },
};

/** @type {typeof createNodeScheduler} */
exports.createScheduler = (meter, ownTimerCount) => (meter.info.name === 'node' ? createNodeScheduler(meter, ownTimerCount) : portableScheduler);
