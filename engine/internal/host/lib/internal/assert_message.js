'use strict';
// The messages that assert writes when it is given none.

const { inspect } = require('./inspect');

/** @type {Record<string, string>} */
const HEADINGS = {
  strictEqual: 'Expected values to be strictly equal:',
  deepStrictEqual: 'Expected values to be strictly deep-equal:',
  deepEqual: 'Expected values to be loosely deep-equal:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notDeepEqual: 'Expected "actual" not to be loosely deep-equal to:',
};

/** Two values that together are this short are written as "a !== b". */
const SHORT_PAIR = 12;
const LINE_WIDTH = 80;
/** A longer run of equal lines is cut short. */
const SHOWN_EQUAL_LINES = 5;
/** Above this many pairs of lines, the differing middle is not aligned. */
const MAX_ALIGNED_PAIRS = 1_000_000;

/** @param {unknown} value */
function show(value) {
  return inspect(value, {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    sorted: true,
    getters: true,
  });
}

/** @param {unknown} value */
const isObject = (value) => Object(value) === value;

/** @typedef {[mark: ' ' | '+' | '-', text: string]} Line */

/**
 * Aligns two lists of lines by their longest common subsequence.
 * @param {string[]} actual
 * @param {string[]} expected
 * @param {(a: string, b: string) => boolean} same
 */
function alignLines(actual, expected, same) {
  const width = expected.length + 1;
  const isAffordable = actual.length * expected.length <= MAX_ALIGNED_PAIRS;
  const common = new Uint32Array(isAffordable ? (actual.length + 1) * width : 0);
  for (let i = actual.length - 1; isAffordable && i >= 0; i--) {
    for (let j = expected.length - 1; j >= 0; j--) {
      const at = i * width + j;
      common[at] = same(actual[i], expected[j]) ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }
  /** @param {number} i @param {number} j */
  const dropsActual = (i, j) => (isAffordable ? common[(i + 1) * width + j] >= common[i * width + j + 1] : i <= j);
  /** @type {Line[]} */
  const lines = [];
  for (let i = 0, j = 0; i < actual.length || j < expected.length;) {
    if (i < actual.length && j < expected.length && same(actual[i], expected[j])) {
      lines.push([' ', actual[i].endsWith(',') ? actual[i] : expected[j]]);
      i++;
      j++;
    } else if (j === expected.length || (i < actual.length && dropsActual(i, j))) {
      lines.push(['+', actual[i++]]);
    } else {
      lines.push(['-', expected[j++]]);
    }
  }
  return lines;
}

/** @param {Line[]} lines */
function printLines(lines) {
  const printed = [];
  let hasSkipped = false;
  /** @type {string[]} */
  let run = [];
  for (const [mark, text] of lines) {
    if (mark === ' ') {
      run.push(`  ${text}`);
      continue;
    }
    const skips = run.length > SHOWN_EQUAL_LINES + 2;
    hasSkipped ||= skips;
    printed.push(...(skips ? [...run.slice(0, SHOWN_EQUAL_LINES), '...', run.at(-1)] : run), `${mark} ${text}`);
    run = [];
  }
  return `${hasSkipped ? '\n... Skipped lines' : ''}\n\n${[...printed, ...run.slice(0, SHOWN_EQUAL_LINES)].join('\n')}\n`;
}

/** @param {unknown} actual @param {unknown} expected @param {string} left @param {string} right */
function oneLineDifference(actual, expected, left, right) {
  const quotes = 2 * [actual, expected].filter((value) => typeof value === 'string').length;
  if (left.length + right.length - quotes <= SHORT_PAIR && !(actual === 0 && expected === 0))
    return `\n\n${left} !== ${right}\n`;
  let shared = 0;
  while (shared < left.length && left[shared] === right[shared]) shared++;
  const isMarked = left.length + right.length <= LINE_WIDTH && shared >= 3 && shared < left.length;
  return `\n+ actual - expected\n\n+ ${left}\n- ${right}\n${isMarked ? `${' '.repeat(shared + 2)}^\n` : ''}`;
}

/**
 * @param {unknown} actual
 * @param {unknown} expected
 * @param {string} operator
 * @param {string} [message] in place of the heading
 */
function differenceMessage(actual, expected, operator, message) {
  const areObjects = isObject(actual) && isObject(expected);
  const heading =
    message ||
    (operator === 'strictEqual' && areObjects
      ? 'Expected "actual" to be reference-equal to "expected":'
      : HEADINGS[operator]);
  const [left, right] = [show(actual), show(expected)];
  if (!`${left}${right}`.includes('\n') && !areObjects) return heading + oneLineDifference(actual, expected, left, right);
  if (left === right) return `${message || 'Values have same structure but are not reference-equal:'}\n\n${left}\n`;
  /** @param {string} a @param {string} b */
  const same = (a, b) => a === b || (isObject(actual) && (`${a},` === b || a === `${b},`));
  return `${heading}\n+ actual - expected${printLines(alignLines(left.split('\n'), right.split('\n'), same))}`;
}

/** @param {unknown} actual @param {string} operator */
function samenessMessage(actual, operator) {
  const heading =
    operator === 'notStrictEqual' && isObject(actual)
      ? 'Expected "actual" not to be reference-equal to "expected":'
      : HEADINGS[operator];
  const text = show(actual);
  if (text.includes('\n')) return `${heading}\n\n${text}\n`;
  return `${heading}${text.length > 5 ? '\n\n' : ' '}${text}`;
}

/**
 * @param {unknown} actual
 * @param {unknown} expected
 * @param {string} operator
 * @param {string} [message] the caller's own
 */
function assertionMessage(actual, expected, operator, message) {
  if (operator === 'strictEqual' || operator === 'deepStrictEqual')
    return differenceMessage(actual, expected, operator, message);
  if (message !== undefined) return message;
  if (operator === 'notStrictEqual' || operator === 'notDeepStrictEqual') return samenessMessage(actual, operator);
  const [left, right] = [show(actual), show(expected)];
  if (operator === 'deepEqual') return `${HEADINGS.deepEqual}\n\n${left}\n\nshould loosely deep-equal\n\n${right}`;
  if (operator !== 'notDeepEqual') return `${left} ${operator} ${right}`;
  if (left === right) return `${HEADINGS.notDeepEqual}\n\n${left}`;
  return `Expected values not to be loosely deep-equal:\n\n${left}\n\nshould not loosely deep-equal\n\n${right}`;
}

module.exports = { assertionMessage };
