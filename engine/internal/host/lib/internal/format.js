'use strict';
// Format strings, as console.log and util.format read them. Plain text and numbers do not load inspect.

/** @typedef {import('./inspect').Options} Options */

/**
 * @param {unknown} value
 * @param {Options} options
 * @returns {string}
 */
function show(value, options) {
  if (!options.colors && !options.numericSeparator) {
    if (typeof value === 'number') return Object.is(value, -0) ? '-0' : `${value}`;
    if (typeof value === 'boolean' || value === undefined || value === null) return `${value}`;
  }
  return require('./inspect').inspect(value, options);
}

/**
 * @param {unknown} value
 * @param {Options} options
 */
const showPlain = (value, options) => show(value, { ...options, colors: false });

/** The names of the language's own classes, whose toString says less than inspect does. */
const BUILT_IN_CLASS =
  /^(Object|Function|Array|Date|RegExp|Map|Set|Weak(Map|Set|Ref)|Promise|Number|String|Boolean|Symbol|BigInt|(Shared)?ArrayBuffer|DataView|(Eval|Range|Reference|Syntax|Type|URI|Aggregate)?Error)$/;

/**
 * Reports whether the program has given an object its own way to become text.
 * @param {any} object
 */
function hasOwnText(object) {
  const ways = ['toString', Symbol.toPrimitive].filter((key) => typeof object[key] === 'function');
  for (let holder = object; holder !== null; holder = Object.getPrototypeOf(holder)) {
    if (!ways.some((key) => Object.hasOwn(holder, key))) continue;
    const owner = Object.getOwnPropertyDescriptor(holder, 'constructor')?.value;
    return holder === object || typeof owner !== 'function' || !BUILT_IN_CLASS.test(owner.name);
  }
  return false;
}

/**
 * @param {(value: any) => number} convert
 * @param {boolean} keepsBigInt
 * @returns {(value: any, options: Options) => string}
 */
function numeric(convert, keepsBigInt) {
  return (value, options) => {
    if (typeof value === 'symbol') return 'NaN';
    return showPlain(keepsBigInt && typeof value === 'bigint' ? value : convert(value), options);
  };
}

/** @type {Record<string, (value: any, options: Options) => string>} */
const DIRECTIVES = {
  s(value, options) {
    if (typeof value === 'number' || typeof value === 'bigint') return showPlain(value, options);
    if (typeof value !== 'object' || value === null || hasOwnText(value)) return String(value);
    return showPlain(value, { ...options, depth: 0, compact: 3 });
  },
  d: numeric(Number, true),
  i: numeric(parseInt, true),
  f: numeric(parseFloat, false),
  j(value) {
    try {
      return `${JSON.stringify(value)}`;
    } catch (error) {
      if (error instanceof TypeError && error.message.startsWith('Converting circular')) return '[Circular]';
      throw error;
    }
  },
  o: (value, options) => show(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  O: show,
  c: () => '',
};

/**
 * @param {Options} options
 * @param {any[]} values the first may be a format string
 */
function formatValues(options, values) {
  let text = '';
  let next = 0;
  if (typeof values[0] === 'string' && values.length > 1 && values[0].includes('%')) {
    next = 1;
    text = values[0].replace(/%([sdifjoOc%])/g, (whole, letter) => {
      if (letter === '%') return '%';
      return next < values.length ? DIRECTIVES[letter](values[next++], options) : whole;
    });
  }
  for (; next < values.length; next++) {
    if (next > 0) text += ' ';
    text += typeof values[next] === 'string' ? values[next] : show(values[next], options);
  }
  return text;
}

module.exports = { formatValues };
