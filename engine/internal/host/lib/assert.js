'use strict';
// node:assert. An assertion that holds makes no garbage, since simulations assert in their loops.

const binding = require('./internal/binding');
const { isDeepEqual, isLooselyEqual } = require('./internal/deep_equal');
const { codedError, requireType, showCodeInStack, wrongType } = require('./internal/errors');

/** @typedef {string | Error | undefined} Message */

/** @param {unknown} value @param {object} [options] */
const inspect = (value, options) => require('./internal/inspect').inspect(value, options);

class AssertionError extends Error {
  /** @param {{actual?: unknown, expected?: unknown, operator?: string, message?: unknown, stackStartFn?: Function}} options */
  constructor({ actual, expected, operator = '', message, stackStartFn }) {
    const own = message === undefined || message === null ? undefined : String(message);
    super(require('./internal/assert_message').assertionMessage(actual, expected, operator, own));
    this.generatedMessage = !message;
    this.code = 'ERR_ASSERTION';
    this.actual = actual;
    this.expected = expected;
    this.operator = operator || undefined;
    this.diff = 'simple';
    Object.defineProperty(this, 'name', { value: 'AssertionError', writable: true, configurable: true });
    Error.captureStackTrace(this, stackStartFn ?? AssertionError);
    showCodeInStack(this, this.code);
    // Node's header points into its own assert, which says nothing, so there is none.
    require('./internal/uncaught').keepHeader(this, '', false);
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message already shows the values in full. @param {number} _depth @param {object} options */
  [Symbol.for('nodejs.util.inspect.custom')](_depth, options) {
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}

/**
 * @param {Function} stackStartFn the assertion that failed
 * @param {{actual?: unknown, expected?: unknown, operator: string}} facts
 * @param {Message} message the caller's
 * @param {string} [generated] to use without one, in place of the operator's usual message
 */
function failure(stackStartFn, facts, message, generated) {
  if (message instanceof Error) return message;
  const error = new AssertionError({ ...facts, message: message ?? generated, stackStartFn });
  error.generatedMessage = message === undefined || message === null;
  return error;
}

/**
 * Returns the source of the call that a stack starts with, as far as its line has it.
 * @param {Function} assertion
 */
function callText(assertion) {
  const site = { stack: '' };
  Error.captureStackTrace(site, assertion);
  const place = binding.sourceAt(site.stack);
  if (!place) return undefined;
  const start = place.line.slice(0, place.column - 1).replace(/([\w$]+\??\.)+$/, '').length;
  let depth = 0;
  for (const { 0: token, index } of place.line.slice(start).matchAll(/(["'`])(?:\\.|.)*?\1|[();]/g)) {
    if (token === '(') depth++;
    if (token === ')' && --depth === 0) return place.line.slice(start, start + index + 1);
  }
  return place.line.slice(start);
}

/** @returns {(value: unknown, message?: Message) => void} */
function truthAssertion() {
  return function ok(value, message) {
    if (value) return;
    const call = message === undefined && callText(ok);
    throw failure(
      ok,
      { actual: value, expected: true, operator: '==' },
      message,
      call ? `The expression evaluated to a falsy value:\n\n  ${call}\n` : undefined,
    );
  };
}

/**
 * @param {string} operator
 * @param {(actual: any, expected: any) => boolean} holds
 * @returns {(actual: unknown, expected: unknown, message?: Message) => void}
 */
function comparison(operator, holds) {
  return function compare(actual, expected, message) {
    if (!holds(actual, expected)) throw failure(compare, { actual, expected, operator }, message);
  };
}

/**
 * @param {string} operator
 * @param {boolean} wanted
 * @returns {(text: string, pattern: RegExp, message?: Message) => void}
 */
function matching(operator, wanted) {
  return function match(text, pattern, message) {
    if (!(pattern instanceof RegExp)) throw wrongType('regexp', 'an instance of RegExp', pattern);
    if (typeof text === 'string' && pattern.test(text) === wanted) return;
    const fault = `The input ${wanted ? 'did not' : 'was expected to not'} match the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`;
    const misuse = `The "string" argument must be of type string. Received type ${typeof text} (${inspect(text)})`;
    throw failure(match, { actual: text, expected: pattern, operator }, message, typeof text === 'string' ? fault : misuse);
  };
}

/** Stands for some properties of an error, and gives its name to the message. */
class Comparison {
  /** @param {any} source @param {string[]} keys @param {any} [actual] */
  constructor(source, keys, actual) {
    for (const key of keys.filter((each) => each in source)) {
      Reflect.set(this, key, actual && matchesPattern(actual[key], source[key]) ? actual[key] : source[key]);
    }
  }
}

/** @param {unknown} text @param {unknown} pattern */
const matchesPattern = (text, pattern) => typeof text === 'string' && pattern instanceof RegExp && pattern.test(text);

/**
 * Says how a thrown value falls short of what was expected, or returns undefined if it does not.
 * @param {any} error
 * @param {any} expected a class, a function, a regular expression or an object
 */
function mismatchOf(error, expected) {
  if (expected instanceof RegExp) {
    if (expected.test(String(error))) return undefined;
    return `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(String(error))}\n`;
  }
  if (typeof expected !== 'function') {
    const keys = [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])];
    const [actual, wanted] = [new Comparison(Object(error), keys), new Comparison(expected, keys, Object(error))];
    return isDeepEqual(actual, wanted, true)
      ? undefined
      : require('./internal/assert_message').assertionMessage(actual, wanted, 'deepStrictEqual');
  }
  if (expected.prototype !== undefined && error instanceof expected) return undefined;
  if (expected === Error || expected.prototype instanceof Error) {
    const start = `The error is expected to be an instance of "${expected.name}". Received`;
    if (!(error instanceof Error)) return `${start} "${inspect(error, { depth: -1 })}"`;
    return `${start} "${error.constructor.name}"${error.message && `\n\nError message:\n\n${error.message}`}`;
  }
  const verdict = expected.call({}, error);
  if (verdict === true) return undefined;
  const caught = error instanceof Error ? `\n\nCaught error:\n\n${error}` : '';
  return `The ${expected.name && `"${expected.name}" `}validation function is expected to return "true". Received ${inspect(verdict)}${caught}`;
}

/** @typedef {{error: any} | undefined} Outcome what was thrown, if anything */

/** @param {Function} action @returns {Outcome} */
function outcomeOf(action) {
  requireType(action, 'function', 'fn');
  try {
    action();
    return undefined;
  } catch (error) {
    return { error };
  }
}

/** @param {any} action a promise, or a function that returns one @returns {Promise<Outcome>} */
function settledOutcomeOf(action) {
  const promise = typeof action === 'function' ? action() : action;
  if (typeof promise?.then !== 'function')
    throw codedError(
      TypeError,
      'ERR_INVALID_RETURN_VALUE',
      'Expected instance of Promise to be returned from the "promiseFn" function.',
    );
  return Promise.resolve(promise).then(
    () => undefined,
    (error) => ({ error }),
  );
}

/** @param {Function} assertion @param {string} noun @param {Outcome} outcome @param {any} expected @param {Message} message */
function expectError(assertion, noun, outcome, expected, message) {
  if (typeof expected === 'string') [expected, message] = [undefined, expected];
  const facts = { actual: outcome?.error, expected, operator: assertion.name };
  if (!outcome)
    throw failure(
      assertion,
      facts,
      `Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ''}${message ? `: ${message}` : '.'}`,
    );
  const mismatch = expected && mismatchOf(outcome.error, expected);
  if (mismatch) throw failure(assertion, facts, message, mismatch);
}

/** @param {Function} assertion @param {string} noun @param {Outcome} outcome @param {any} unwanted @param {Message} message */
function expectNoError(assertion, noun, outcome, unwanted, message) {
  if (!outcome) return;
  if (typeof unwanted === 'string') [unwanted, message] = [undefined, unwanted];
  if (unwanted && mismatchOf(outcome.error, unwanted)) throw outcome.error;
  const text = `Got unwanted ${noun}${message ? `: ${message}` : '.'}\nActual message: "${outcome.error?.message}"`;
  throw failure(assertion, { actual: outcome.error, expected: unwanted, operator: assertion.name }, text);
}

/** @type {Record<string, (...values: any[]) => unknown>} */
const assertions = {
  ok: truthAssertion(),
  equal: comparison('==', isLooselyEqual),
  notEqual: comparison('!=', (a, b) => !isLooselyEqual(a, b)),
  strictEqual: comparison('strictEqual', Object.is),
  notStrictEqual: comparison('notStrictEqual', (a, b) => !Object.is(a, b)),
  deepEqual: comparison('deepEqual', (a, b) => isDeepEqual(a, b, false)),
  notDeepEqual: comparison('notDeepEqual', (a, b) => !isDeepEqual(a, b, false)),
  deepStrictEqual: comparison('deepStrictEqual', (a, b) => isDeepEqual(a, b, true)),
  notDeepStrictEqual: comparison('notDeepStrictEqual', (a, b) => !isDeepEqual(a, b, true)),
  match: matching('match', true),
  doesNotMatch: matching('doesNotMatch', false),
  throws: (action, expected, message) => expectError(assertions.throws, 'exception', outcomeOf(action), expected, message),
  doesNotThrow: (action, unwanted, message) =>
    expectNoError(assertions.doesNotThrow, 'exception', outcomeOf(action), unwanted, message),
  rejects: async (action, expected, message) =>
    expectError(assertions.rejects, 'rejection', await settledOutcomeOf(action), expected, message),
  doesNotReject: async (action, unwanted, message) =>
    expectNoError(assertions.doesNotReject, 'rejection', await settledOutcomeOf(action), unwanted, message),
  fail(message) {
    throw failure(assertions.fail, { operator: 'fail' }, message, 'Failed');
  },
  ifError(error) {
    if (error === null || error === undefined) return;
    const text = typeof error.message === 'string' ? error.message || error.constructor.name : inspect(error);
    throw failure(
      assertions.ifError,
      { actual: error, expected: null, operator: 'ifError' },
      `ifError got unwanted exception: ${text}`,
    );
  },
};

const strict = Object.assign(truthAssertion(), assertions, {
  AssertionError,
  equal: assertions.strictEqual,
  notEqual: assertions.notStrictEqual,
  deepEqual: assertions.deepStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
});

module.exports = Object.assign(assertions.ok, assertions, { AssertionError, strict: Object.assign(strict, { strict }) });
