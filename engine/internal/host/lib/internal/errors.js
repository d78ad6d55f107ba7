'use strict';
// Errors that carry one of Node's codes, and the argument checks that throw them.

/**
 * Makes an error whose stack and text name its code, as in "TypeError [ERR_X]: message".
 * @param {ErrorConstructor} Kind
 * @param {string} code
 * @param {string} message
 * @param {object} [details] more properties for the error
 * @returns {Error & {code: string}}
 */
function codedError(Kind, code, message, details) {
  const error = new Kind(message);
  Error.captureStackTrace(error, codedError);
  showCodeInStack(error, code);
  Object.defineProperty(error, 'toString', { value: codedText, writable: true, configurable: true });
  return Object.assign(error, { code }, details);
}

/** @param {Error} error @param {string} code */
function showCodeInStack(error, code) {
  if (typeof error.stack === 'string') error.stack = error.stack.replace(error.name, `${error.name} [${code}]`);
}

/** @this {Error & {code: string}} */
function codedText() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/**
 * Says what a wrong argument was, to end a message.
 * @param {any} value
 */
function describeReceived(value) {
  const { inspect } = require('./inspect');
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  const shortened = typeof value === 'string' && value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type ${typeof value} (${inspect(shortened)})`;
}

/** @param {string} name */
const roleOf = (name) => (name.includes('.') ? 'property' : 'argument');

/**
 * @param {string} name
 * @param {string} expected such as "of type string"
 * @param {unknown} value
 */
function wrongType(name, expected, value) {
  const subject = name.endsWith(' argument') ? name : `"${name}" ${roleOf(name)}`;
  return codedError(
    TypeError,
    'ERR_INVALID_ARG_TYPE',
    `The ${subject} must be ${expected}. Received ${describeReceived(value)}`,
  );
}

/**
 * @param {string} name
 * @param {unknown} value
 * @param {string} [reason]
 */
function wrongValue(name, value, reason = 'is invalid') {
  const shown = require('./inspect').inspect(value);
  return codedError(TypeError, 'ERR_INVALID_ARG_VALUE', `The ${roleOf(name)} '${name}' ${reason}. Received ${shown}`);
}

/**
 * @param {string} name
 * @param {string} range such as ">= 0"
 * @param {unknown} value
 */
function outOfRange(name, range, value) {
  const shown = require('./inspect').inspect(value, { numericSeparator: Math.abs(Number(value)) > 2 ** 32 });
  return codedError(
    RangeError,
    'ERR_OUT_OF_RANGE',
    `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`,
  );
}

/**
 * @param {unknown} value
 * @param {'string' | 'function' | 'number'} type
 * @param {string} name
 */
function requireType(value, type, name) {
  if (typeof value !== type) throw wrongType(name, `of type ${type}`, value);
}

/**
 * The error for a part of Node that the engine lacks.
 * @param {string} what
 */
function unsupported(what) {
  return codedError(Error, 'ERR_UNSUPPORTED_BY_ENGINE', `The embedded engine has no ${what}. Use --runtime node.`);
}

/**
 * Gives an object functions that fail by name, so that importing one works and calling it says what to do.
 * @param {Record<string, any>} target
 * @param {string} owner
 * @param {string[]} names
 */
function declareUnsupported(target, owner, names) {
  for (const name of names) {
    target[name] = function () {
      throw unsupported(`${owner}.${name}`);
    };
  }
}

module.exports = {
  codedError,
  declareUnsupported,
  outOfRange,
  requireType,
  showCodeInStack,
  unsupported,
  wrongType,
  wrongValue,
};
