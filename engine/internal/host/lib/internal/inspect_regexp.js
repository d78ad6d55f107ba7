'use strict';
// How inspect colours a regular expression: by the role of each token, and by its nesting depth.

const PALETTE = [32, 31, 33, 36, 35];

const TOKEN = /\\[pPu]\{[^}]*\}|\\k<[^>]*>|\\x[\da-fA-F]{2}|\\[^]|[^]/y;
const GROUP_PREFIX = /\?(?:[:=!]|<[=!]|<(?<name>[^>]*)>)/y;
const QUANTIFIER = /(?<minimum>\d*)(?<comma>,?)(?<maximum>\d*)\}/y;

/** @type {Record<string, number>} how far an operator's colour is from that of the enclosing brackets */
const OPERATOR_OFFSETS = { '^': 3, $: 3, '*': 3, '+': 3, '?': 3, '|': 3, '.': 2 };

/** @param {string} literal such as /a+/g */
function highlightRegExp(literal) {
  const end = literal.lastIndexOf('/');
  const source = literal.slice(1, end);
  let output = '';
  let position = 0;
  let depth = 1;
  let isInClass = false;

  /** @param {string} text @param {number} level */
  const write = (text, level) => (output += text && `\x1b[${PALETTE[level % PALETTE.length]}m${text}\x1b[39m`);

  /** @param {RegExp} pattern */
  function read(pattern) {
    pattern.lastIndex = position;
    const match = pattern.exec(source);
    position += match?.[0].length ?? 0;
    return match;
  }

  /** @param {string} text @param {number} openingLength @param {number} level */
  function writeBracketed(text, openingLength, level) {
    write(text.slice(0, openingLength), level);
    write(text.slice(openingLength, -1), level + 1);
    write(text.slice(-1), level);
  }

  write('/', 0);
  for (let token; (token = read(TOKEN)?.[0]); ) {
    if (isInClass && token !== ']') {
      write(token, depth + (token === '-' && source[position] !== ']' ? 2 : 1));
    } else if (token === '[' || isInClass) {
      isInClass = !isInClass;
      write(token, depth);
    } else if (token === '(') {
      write(token, depth);
      const prefix = read(GROUP_PREFIX);
      if (prefix?.groups?.name) writeBracketed(prefix[0], 2, depth);
      else write(prefix?.[0] ?? '', depth);
      depth++;
    } else if (token === ')') {
      write(token, --depth);
    } else if (/^\\.[{<]/.test(token)) {
      writeBracketed(token, 3, token[1] === 'k' ? depth - 1 : depth);
    } else {
      const bounds = token === '{' && read(QUANTIFIER)?.groups;
      write(token, bounds ? depth : depth + (OPERATOR_OFFSETS[token] ?? 1));
      if (!bounds) continue;
      write(bounds.minimum, depth + 2);
      write(bounds.comma, depth + 1);
      write(bounds.maximum, depth + 2);
      write('}', depth);
    }
  }
  write('/', 0);
  write(literal.slice(end + 1), 1);
  return output;
}

module.exports = { highlightRegExp };
