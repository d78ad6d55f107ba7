// The buffer of counter readings. Each one ends a segment of the thread's time; see Reading in messages.go.
// Writing one copies 32-bit words, since unoptimised code would allocate a HeapNumber for every double that it loads.
'use strict';

const CAPACITY = 8192;
/** Room for the readings between two checks of `isFull`. */
const RESERVE = 64;
const ROW_WORDS = 12;
const [FLAGS, TURNS, SECONDS, NANOSECONDS, LAST_TURN_NS, OWN_BYTES, HEAP, OFF_HEAP, SHARED] = [0, 1, 2, 3, 4, 5, 6, 8, 10];

/** A value is written in base 32, lowest digit first, with another range of characters for its last digit. */
const [LAST_DIGIT, MORE_DIGITS, BASE] = [48, 80, 32];
const MAX_ROW_CHARACTERS = 64;

/** @param {Uint8Array} bytes */
function gcprof$decodeOnHeap(bytes) {
  const CHUNK_LENGTH = 4096;
  let text = '';
  for (let start = 0; start < bytes.length; start += CHUNK_LENGTH) text += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + CHUNK_LENGTH));
  return text;
}

/**
 * @param {import('./meter.cjs').Counters} counters
 * @param {Int32Array} clock Seconds and nanoseconds.
 */
function createReadings(counters, clock) {
  const words = new Int32Array(CAPACITY * ROW_WORDS);
  const doubles = new Float64Array(words.buffer);
  const text = new Uint8Array(CAPACITY * MAX_ROW_CHARACTERS);
  /** A browser's TextDecoder makes strings off the heap, where they would pass for the page's buffers. @type {(bytes: Uint8Array) => string} */
  const decodeText = counters.info.hasOffHeapCounter ? TextDecoder.prototype.decode.bind(new TextDecoder()) : gcprof$decodeOnHeap;
  const source = new Int32Array(counters.values.buffer, counters.values.byteOffset, 2 * counters.values.length);
  const shared = new Int32Array(counters.sharedBytes.buffer);
  const [heapWord, offHeapWord] = [2 * counters.heapIndex, 2 * counters.offHeapIndex];
  /** The time and the three counters of the previous row. */
  const previous = new Float64Array(4);
  let end = 0;
  let textLength = 0;

  /** @param {number} value A non-negative integer below 2 ** 31. @param {boolean} isLast */
  function gcprof$writeDigits(value, isLast) {
    for (let digit = 0; isLast ? value >= BASE : digit < 6; digit++) {
      text[textLength++] = MORE_DIGITS + (value & (BASE - 1));
      value >>= 5;
    }
    if (isLast) text[textLength++] = LAST_DIGIT + value;
  }

  /** Writes the change of one of `previous`, with its sign in the lowest bit. @param {number} index */
  function gcprof$writeChange(index) {
    const change = current[index] - previous[index];
    const value = change < 0 ? -2 * change - 1 : 2 * change;
    previous[index] = current[index];
    if (value >= 2 ** 30) gcprof$writeDigits((value % 2 ** 30) | 0, false);
    gcprof$writeDigits((value >= 2 ** 30 ? value / 2 ** 30 : value) | 0, true);
  }
  const current = new Float64Array(4);

  return {
    /** @param {number} flags @param {number} turnCount @param {number} lastTurnNs @param {number} ownBytes */
    append: function gcprof$append(flags, turnCount, lastTurnNs, ownBytes) {
      words[end + FLAGS] = flags;
      words[end + TURNS] = turnCount;
      words[end + SECONDS] = clock[0];
      words[end + NANOSECONDS] = clock[1];
      words[end + LAST_TURN_NS] = lastTurnNs;
      words[end + OWN_BYTES] = ownBytes;
      words[end + HEAP] = source[heapWord];
      words[end + HEAP + 1] = source[heapWord + 1];
      words[end + OFF_HEAP] = source[offHeapWord];
      words[end + OFF_HEAP + 1] = source[offHeapWord + 1];
      words[end + SHARED] = shared[0];
      words[end + SHARED + 1] = shared[1];
      end += ROW_WORDS;
    },

    isFull: function gcprof$isFull() {
      return end >= (CAPACITY - RESERVE) * ROW_WORDS;
    },

    /** Empties the buffer. Returns the rows as text, and the whole seconds from which their times count. */
    take: function gcprof$take() {
      const originSeconds = words[SECONDS];
      previous.fill(0);
      textLength = 0;
      for (let row = 0; row < end; row += ROW_WORDS) {
        gcprof$writeDigits(words[row + FLAGS], true);
        gcprof$writeDigits(words[row + TURNS], true);
        gcprof$writeDigits(words[row + LAST_TURN_NS], true);
        gcprof$writeDigits(words[row + OWN_BYTES], true);
        current[0] = (words[row + SECONDS] - originSeconds) * 1e9 + words[row + NANOSECONDS];
        current[1] = doubles[(row + HEAP) >> 1];
        current[2] = doubles[(row + OFF_HEAP) >> 1];
        current[3] = doubles[(row + SHARED) >> 1];
        for (let index = 0; index < current.length; index++) gcprof$writeChange(index);
      }
      end = 0;
      return { text: decodeText(text.subarray(0, textLength)), originSeconds };
    },
  };
}

exports.createReadings = createReadings;
