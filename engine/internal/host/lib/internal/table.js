'use strict';
// console.table.

const binding = require('./binding');
const { inspect } = require('./inspect');
const { displayWidth } = require('./inspect_text');

/** @typedef {[heading: string, cells: string[]]} Column */

/** @param {Column[]} columns */
function draw(columns) {
  const height = Math.max(...columns.map(([, cells]) => cells.length));
  const widths = columns.map(([heading, cells]) =>
    cells.reduce((width, cell) => Math.max(width, displayWidth(cell)), displayWidth(heading)),
  );
  /** @param {string} left @param {string} middle @param {string} right */
  const rule = (left, middle, right) => left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  /** @param {string[]} cells */
  const line = (cells) => `│ ${cells.map((cell, i) => cell + ' '.repeat(widths[i] - displayWidth(cell))).join(' │ ')} │`;
  const rows = Array.from({ length: height }, (_, row) => line(columns.map(([, cells]) => cells[row] ?? '')));
  return [
    rule('┌', '┬', '┐'),
    line(columns.map(([heading]) => heading)),
    rule('├', '┼', '┤'),
    ...rows,
    rule('└', '┴', '┘'),
  ].join('\n');
}

/**
 * @param {any[]} items
 * @param {boolean} isPairs
 * @param {(value: unknown) => string} show
 * @returns {Column[]}
 */
function iterationColumns(items, isPairs, show) {
  /** @type {Column} */
  const index = ['(iteration index)', items.map((_, i) => show(i))];
  if (!isPairs) return [index, ['Values', items.map(show)]];
  return [index, ['Key', items.map(([key]) => show(key))], ['Values', items.map(([, value]) => show(value))]];
}

/**
 * @param {any} data
 * @param {string[] | undefined} properties
 * @param {(value: unknown) => string} show
 * @returns {Column[]}
 */
function propertyColumns(data, properties, show) {
  /** @type {Record<string, string[]>} */
  const columns = Object.create(null);
  /** @type {string[]} */
  const primitives = [];
  const rowNames = Object.keys(data);
  rowNames.forEach((name, row) => {
    const item = data[name];
    const isPrimitive = Object(item) !== item;
    if (isPrimitive && properties === undefined) {
      primitives[row] = show(item);
      return;
    }
    for (const key of properties ?? Object.keys(item)) {
      (columns[key] ??= [])[row] = !isPrimitive && Object.hasOwn(item, key) ? show(item[key]) : '';
    }
  });
  /** @type {Column[]} */
  const all = [['(index)', rowNames], ...Object.entries(columns)];
  return primitives.length > 0 ? [...all, ['Values', primitives]] : all;
}

/**
 * @param {any} data an object
 * @param {string[] | undefined} properties
 * @param {import('./inspect').Options} options
 */
function tableText(data, properties, options) {
  /** @param {unknown} value */
  const show = (value) => {
    const isLarge =
      typeof value === 'object' &&
      value !== null &&
      !Array.isArray(value) &&
      !ArrayBuffer.isView(value) &&
      Object.keys(value).length > 2;
    return inspect(value, { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Infinity, ...options });
  };
  const kind = binding.kindOf(data);
  if (kind === 'Map' || kind === 'Set') return draw(iterationColumns([...data], kind === 'Map', show));
  if (kind === 'MapIterator' || kind === 'SetIterator') {
    const { items, isPairs } = binding.remainingItems(data);
    return draw(iterationColumns(items, isPairs, show));
  }
  return draw(propertyColumns(data, properties, show));
}

module.exports = { tableText };
