// Epochs for a runtime that keeps exact sums by stack, with no order. The stack must then name its epoch in full,
// so a turn is called through three nested trampolines, one for each digit of the epoch's identifier.
'use strict';

const { trampolines } = require('./trampolines.cjs');

const DIGIT_BITS = 4;
const DIGIT_MASK = (1 << DIGIT_BITS) - 1;
/** An identifier's digits differ, since the runtime folds a repeated frame as recursion. */
const [FIRST_EPOCH_ID, LAST_EPOCH_ID] = [0x012, 0xfed];
/** Each epoch repeats the program's stacks in the profile, so ordinary epochs grow by one turn after so many. */
const EPOCHS_PER_LENGTH = 2;
/** A spike has this many bytes more than 1.5 times the typical turn, at least. */
const MIN_SPIKE_BYTES = 16_000;

function createCountedEpochs() {
  /** @type {unknown[]} */
  const innerArguments = [null, null, null];
  /** @type {unknown[]} */
  const middleArguments = [null, undefined, innerArguments];
  let [outer, middle] = [trampolines[0], trampolines[0]];
  let [epochId, epochCount, turnCount, typicalBytes, largestBytes] = [FIRST_EPOCH_ID - 1, 0, 0, 0, 0];
  let followsSpike = false;

  function gcprof$beginEpoch() {
    do {
      epochId++;
      outer = trampolines[epochId >> (2 * DIGIT_BITS)];
      middle = trampolines[(epochId >> DIGIT_BITS) & DIGIT_MASK];
      middleArguments[0] = trampolines[epochId & DIGIT_MASK];
    } while (outer === middle || outer === middleArguments[0] || middle === middleArguments[0]);
    epochCount++;
    turnCount = 0;
  }
  gcprof$beginEpoch();

  return {
    getEpochId: () => epochId,

    /** @type {import('./trampolines.cjs').Trampoline} */
    trampoline: function gcprof$turnNested(callee, receiver, args) {
      innerArguments[0] = callee;
      innerArguments[1] = receiver;
      innerArguments[2] = args;
      try {
        return outer(middle, undefined, middleArguments);
      } finally {
        innerArguments[0] = innerArguments[1] = innerArguments[2] = null;
      }
    },

    /**
     * Returns the identifier of the next turn's epoch. A spike ends its epoch, and the turn after it
     * has one of its own, which shows what to subtract for the ordinary turns before the spike.
     * @param {number} bytes Allocated by the turn that has ended.
     */
    endTurn: function gcprof$endCountedTurn(bytes) {
      // The last quarter of the identifiers is reserved for turns that are the largest so far.
      const isSpike = bytes > typicalBytes + (typicalBytes >> 1) + MIN_SPIKE_BYTES && (4 * epochId < 3 * LAST_EPOCH_ID || bytes > largestBytes);
      if (typicalBytes > 0) largestBytes = Math.max(largestBytes, bytes);
      typicalBytes = typicalBytes === 0 || bytes < typicalBytes >> 1 ? bytes + 1 : typicalBytes + ((Math.min(bytes, 2 * typicalBytes + 64) - typicalBytes) >> 3);
      turnCount++;
      if ((isSpike || followsSpike || turnCount * EPOCHS_PER_LENGTH >= epochCount) && epochId < LAST_EPOCH_ID) gcprof$beginEpoch();
      followsSpike = isSpike;
      return epochId;
    },
  };
}

exports.createCountedEpochs = createCountedEpochs;
