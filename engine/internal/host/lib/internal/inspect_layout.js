'use strict';
// How inspect arranges the entries of one object: on one line, in columns, or one to a line.
// The constants are those that reproduce Node's output, which the differ's corpus holds.

const { displayWidth, stripTerminalCodes } = require('./inspect_text');

/** @typedef {Required<import('./inspect').Options>} Settings */

/**
 * @typedef {object} Frame what stands around the entries
 * @property {string} lead the text before the opening bracket: a function's name, an error's stack
 * @property {string} open
 * @property {string} close
 * @property {any} [list] the array whose elements the first entries are
 */

const SEPARATOR_WIDTH = 2;
const MAX_UNGROUPED = 6;
const MAX_COLUMNS = 15;
const CHARACTER_ASPECT = 2.5;
const LINE_SLACK = 10;

/**
 * @param {string[]} entries
 * @param {number} taken the columns that other text needs
 * @param {Settings} settings
 */
function fitsOneLine(entries, taken, settings) {
  let width = taken + entries.length;
  if (width + entries.length > settings.breakLength) return false;
  for (const entry of entries) {
    width += settings.colors ? stripTerminalCodes(entry).length : entry.length;
  }
  return width <= settings.breakLength;
}

/**
 * Returns the number of columns that makes a list about as wide as it is high.
 * @param {number[]} widths of the entries that go in columns
 * @param {number} count of all entries
 * @param {number} room the columns of a line
 * @param {number} compact
 */
function columnCount(widths, count, room, compact) {
  const widest = widths.reduce((a, b) => Math.max(a, b), 0);
  const total = widths.reduce((sum, width) => sum + width + SEPARATOR_WIDTH, 0);
  const cell = widest + SEPARATOR_WIDTH;
  const isUneven = total / cell <= 5 && widest > 6;
  if (cell * 3 >= room || isUneven) return 1;
  const typicalCell = Math.max(cell - 3 - Math.sqrt(cell - total / count), 1);
  const square = Math.round(Math.sqrt(CHARACTER_ASPECT * typicalCell * widths.length) / typicalCell);
  return Math.min(square, Math.floor(room / cell), compact * 4, MAX_COLUMNS);
}

/**
 * Joins the entries of a list into rows, or returns them as they are if columns do not suit them.
 * @param {string[]} entries
 * @param {any} list
 * @param {Settings} settings
 * @param {number} indent
 */
function groupInRows(entries, list, settings, indent) {
  const endsInEllipsis = entries.length > (settings.maxArrayLength ?? Infinity);
  const cells = endsInEllipsis ? entries.slice(0, -1) : entries;
  const widths = cells.map(displayWidth);
  const columns = columnCount(widths, entries.length, settings.breakLength - indent, Number(settings.compact));
  if (columns <= 1) return entries;

  const columnWidths = Array.from({ length: columns }, () => 0);
  widths.forEach((width, i) => {
    columnWidths[i % columns] = Math.max(columnWidths[i % columns], width);
  });
  const alignsRight = entries.every((_, i) => typeof list[i] === 'number' || typeof list[i] === 'bigint');
  const rows = [];
  for (let first = 0; first < cells.length; first += columns) {
    const row = cells.slice(first, first + columns).map((cell, column, all) => {
      const padding = ' '.repeat(columnWidths[column] - widths[first + column]);
      const isLast = column === all.length - 1;
      if (alignsRight) return isLast ? padding + cell : `${padding}${cell}, `;
      return isLast ? cell : `${cell}, ${padding}`;
    });
    rows.push(row.join(''));
  }
  return endsInEllipsis ? [...rows, entries[entries.length - 1]] : rows;
}

/**
 * The arrangement of `compact: true`, which keeps brackets on the lines of their entries.
 * @param {string[]} entries
 * @param {Frame} frame
 * @param {Settings} settings
 * @param {number} indent
 */
function arrangeTightly(entries, { lead, open, close }, settings, indent) {
  const start = lead ? `${open} ${lead}` : open;
  if (!lead.includes('\n') && fitsOneLine(entries, 0, settings)) return `${start} ${entries.join(', ')} ${close}`;
  const newLine = `\n${' '.repeat(indent + 2)}`;
  return `${start}${start.length === 1 ? ' ' : newLine}${entries.join(`,${newLine}`)} ${close}`;
}

/**
 * @param {string[]} entries
 * @param {Frame} frame
 * @param {Settings} settings
 * @param {number} indent
 * @param {number} height how many levels of objects the last entry holds
 */
function arrange(entries, frame, settings, indent, height) {
  if (settings.compact === true) return arrangeTightly(entries, frame, settings, indent);
  const { lead, open, close, list } = frame;
  const start = lead ? `${lead} ${open}` : open;
  let rows = entries;
  if (Number(settings.compact) >= 1) {
    if (list !== undefined && entries.length > MAX_UNGROUPED) rows = groupInRows(entries, list, settings, indent);
    const taken = entries.length + indent + open.length + lead.length + LINE_SLACK;
    if (height < Number(settings.compact) && rows.length === entries.length && fitsOneLine(rows, taken, settings)) {
      const line = `${start} ${rows.join(', ')} ${close}`;
      if (!line.includes('\n')) return line;
    }
  }
  const newLine = `\n${' '.repeat(indent)}`;
  return `${start}${newLine}  ${rows.join(`,${newLine}  `)}${newLine}${close}`;
}

module.exports = { arrange };
