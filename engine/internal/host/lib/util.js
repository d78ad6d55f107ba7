'use strict';
// node:util.

const binding = require('./internal/binding');
const { TextDecoder, TextEncoder } = require('./internal/encoding');
const { codedError, requireType, wrongValue } = require('./internal/errors');
const { formatValues } = require('./internal/format');
const { inspect } = require('./internal/inspect');
const { colors, paint, stripTerminalCodes } = require('./internal/inspect_text');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');

/** @param {any} original a function whose last argument is a callback */
function promisify(original) {
  requireType(original, 'function', 'original');
  if (original[PROMISIFIED]) return original[PROMISIFIED];
  /** @this {unknown} @param {unknown[]} values */
  function promisified(...values) {
    return new Promise((resolve, reject) => {
      original.call(this, ...values, (/** @type {unknown} */ error, /** @type {unknown} */ result) =>
        error ? reject(error) : resolve(result),
      );
    });
  }
  return Object.defineProperties(promisified, { name: { value: original.name }, [PROMISIFIED]: { value: promisified } });
}
promisify.custom = PROMISIFIED;

/** @param {(...values: any[]) => Promise<unknown>} original */
function callbackify(original) {
  requireType(original, 'function', 'original');
  /** @this {unknown} @param {any[]} values */
  return function (...values) {
    const callback = values.pop();
    const falsy = (/** @type {unknown} */ reason) =>
      codedError(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value', { reason });
    original.apply(this, values).then(
      (result) => binding.nextTick(() => callback(null, result)),
      (reason) => binding.nextTick(() => callback(reason || falsy(reason))),
    );
  };
}

/** @param {Function} child @param {Function} parent */
function inherits(child, parent) {
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @param {Function} original @param {string} message @param {string} [code] */
function deprecate(original, message, code) {
  let hasWarned = false;
  /** @this {unknown} @param {unknown[]} values */
  return function deprecated(...values) {
    if (!hasWarned) require('./process').emitWarning(message, 'DeprecationWarning', code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, values) : Reflect.apply(original, this, values);
  };
}

/** @param {string} section */
function debuglog(section) {
  const process = require('./process');
  const name = section.toUpperCase();
  const enabled = (process.env.NODE_DEBUG ?? '').toUpperCase().split(',').includes(name);
  /** @param {unknown[]} values */
  function log(...values) {
    if (enabled) process.stderr.write(`${name} ${process.pid}: ${formatValues({}, values)}\n`);
  }
  return Object.assign(log, { enabled });
}

/**
 * @param {string | string[]} formats
 * @param {string} text
 * @param {{validateStream?: boolean, stream?: {fd: number}}} [options]
 */
function styleText(formats, text, { validateStream = true, stream } = {}) {
  requireType(text, 'string', 'text');
  const names = [formats].flat().filter((name) => name !== 'none');
  const unknown = names.find((name) => !colors[name]);
  if (unknown !== undefined) throw wrongValue('format', unknown);
  if (validateStream && !binding.hasColors(stream?.fd ?? 1)) return text;
  return names.reduceRight((inner, name) => paint(inner, colors[name]), text);
}

module.exports = {
  TextDecoder,
  TextEncoder,
  callbackify,
  debuglog,
  deprecate,
  /** @param {unknown[]} values */
  format: (...values) => formatValues({}, values),
  /** @param {object} options @param {unknown[]} values */
  formatWithOptions: (options, ...values) => formatValues(options, values),
  inherits,
  inspect,
  isArray: Array.isArray,
  /** @param {unknown} a @param {unknown} b */
  isDeepStrictEqual: (a, b) => require('./internal/deep_equal').isDeepEqual(a, b, true),
  /** @param {any} [config] */
  parseArgs: (config) => require('./internal/parse_args').parseArgs(config),
  promisify,
  stripVTControlCharacters: stripTerminalCodes,
  styleText,
  types: require('./util/types'),
};
