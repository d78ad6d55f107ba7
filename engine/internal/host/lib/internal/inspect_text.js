'use strict';
// How inspect writes primitives, and its colours.

const binding = require('./binding');

/** @typedef {Required<import('./inspect').Options>} Settings */

/** @type {Record<string, [number, number]>} the escape codes that start and end each style */
const colors = Object.assign(Object.create(null), {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  gray: [90, 39],
  grey: [90, 39],
  bgGray: [100, 49],
});
['Black', 'Red', 'Green', 'Yellow', 'Blue', 'Magenta', 'Cyan', 'White'].forEach((name, index) => {
  colors[name.toLowerCase()] = [30 + index, 39];
  colors[`${name.toLowerCase()}Bright`] = [90 + index, 39];
  colors[`bg${name}`] = [40 + index, 49];
  colors[`bg${name}Bright`] = [100 + index, 49];
});

/** @type {Record<string, string | ((text: string) => string)>} the colour of each kind of value, or the function that colours it */
const styles = Object.assign(Object.create(null), {
  special: 'cyan',
  number: 'yellow',
  bigint: 'yellow',
  boolean: 'yellow',
  undefined: 'grey',
  null: 'bold',
  string: 'green',
  symbol: 'green',
  date: 'magenta',
  regexp: (/** @type {string} */ text) => require('./inspect_regexp').highlightRegExp(text),
  module: 'underline',
});

const ESCAPE = '\u001b';
const TERMINAL_CODE = new RegExp(`${ESCAPE}\\[[0-9;?]*[A-Za-z]`, 'g');

/**
 * @param {string} text
 * @param {[number, number] | undefined} codes
 */
function paint(text, codes) {
  return codes ? `${ESCAPE}[${codes[0]}m${text}${ESCAPE}[${codes[1]}m` : text;
}

/** @param {string} text */
function stripTerminalCodes(text) {
  return text.includes(ESCAPE) ? text.replace(TERMINAL_CODE, '') : text;
}

/**
 * Returns the columns that a text takes in a terminal.
 * @param {string} text
 */
function displayWidth(text) {
  return binding.textWidth(stripTerminalCodes(text));
}

/** @type {Record<number, string>} */
const SHORT_ESCAPES = { 8: '\\b', 9: '\\t', 10: '\\n', 12: '\\f', 13: '\\r', 92: '\\\\' };

/**
 * Escapes control characters, lone surrogates, backslashes and the given quotation mark.
 * @param {string} text
 * @param {string} mark
 */
function escapeText(text, mark) {
  let escaped = '';
  let copied = 0;
  for (let i = 0; i < text.length; i++) {
    const code = /** @type {number} */ (text.codePointAt(i));
    let replacement;
    if (code > 0xffff) {
      i++;
    } else if (code >= 0xd800 && code <= 0xdfff) {
      replacement = `\\u${code.toString(16)}`;
    } else if (code < 0x20 || code === 92 || (code >= 0x7f && code <= 0x9f)) {
      replacement = SHORT_ESCAPES[code] ?? `\\x${code.toString(16).toUpperCase().padStart(2, '0')}`;
    } else if (text[i] === mark) {
      replacement = `\\${mark}`;
    }
    if (replacement !== undefined) {
      escaped += text.slice(copied, i) + replacement;
      copied = i + 1;
    }
  }
  return escaped + text.slice(copied);
}

/**
 * Quotes a text with the first quotation mark that it does not contain.
 * @param {string} text
 */
function quote(text) {
  let mark = "'";
  if (text.includes("'")) {
    if (!text.includes('"')) mark = '"';
    else if (!text.includes('`') && !text.includes('${')) mark = '`';
  }
  return mark + escapeText(text, mark) + mark;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * @param {number | bigint} number
 * @param {boolean} separated whether digits are grouped in threes
 */
function numberText(number, separated) {
  const text = Object.is(number, -0) ? '-0' : `${number}`;
  if (!separated || !/^[-\d.]+$/.test(text)) return text;
  const [whole, fraction] = text.split('.');
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, '_');
  return fraction === undefined ? grouped : `${grouped}.${fraction.replace(/(\d{3})(?=\d)/g, '$1_')}`;
}

/** A string this short stays on one line, however deep it is. */
const SHORT_STRING = 16;

/**
 * @param {string} text
 * @param {Settings} settings
 * @param {number} indent
 */
function stringText(text, settings, indent) {
  const excess = text.length - (settings.maxStringLength ?? Infinity);
  const kept = excess > 0 ? text.slice(0, -excess) : text;
  const breaks = settings.compact !== true && kept.length > SHORT_STRING && kept.length > settings.breakLength - indent - 4;
  const pieces = (breaks && kept.match(/[^\n]*\n|[^\n]+/g)) || [kept];
  const quoted = pieces.map((piece) => settings.stylize(quote(piece), 'string')).join(` +\n${' '.repeat(indent + 2)}`);
  return excess > 0 ? `${quoted}... ${plural(excess, 'more character')}` : quoted;
}

/**
 * @param {any} value
 * @param {Settings} settings
 * @param {number} indent
 */
function primitiveText(value, settings, indent) {
  switch (typeof value) {
    case 'string':
      return stringText(value, settings, indent);
    case 'number':
      return settings.stylize(numberText(value, settings.numericSeparator), 'number');
    case 'bigint':
      return settings.stylize(`${numberText(value, settings.numericSeparator)}n`, 'bigint');
    default:
      return settings.stylize(String(value), value === null ? 'null' : typeof value);
  }
}

module.exports = { colors, displayWidth, escapeText, paint, plural, primitiveText, quote, stripTerminalCodes, styles };
