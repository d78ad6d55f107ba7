// Coloured JavaScript, as text nodes.

import { createElement } from "./dom.mjs";
import { formatBytes } from "./format.mjs";

/** @typedef {string | {type: string, content: Token | Token[]}} Token */

const { Prism } = /** @type {any} */ (globalThis);

/**
 * Colours lines of code, less the indentation that they share, and returns an element for each.
 * @param {string[]} lines
 * @param {{from: number, to: number}[]} [expressions] ranges of the first line to underline
 */
export function colourLines(lines, expressions = []) {
  const indent = Math.min(...lines.filter((text) => text.trim()).map((text) => text.search(/\S/)));
  const coloured = [createElement("code", "")];
  let column = indent;
  /** @type {(token: Token | Token[], type: string) => void} */
  const add = (token, type) => {
    if (Array.isArray(token)) return token.forEach((part) => add(part, type));
    if (typeof token !== "string") return add(token.content, `token-${token.type}`);
    for (const text of token.split(/(\n| +)/)) {
      const underlined = expressions.some(({ from, to }) => column >= from && column < to);
      column += text.length;
      if (text === "\n") coloured.push(createElement("code", ""));
      else if (text) coloured[coloured.length - 1].append(createElement("span", underlined ? `${type} expression` : type, text));
    }
  };
  add(Prism.tokenize(lines.map((text) => text.slice(indent)).join("\n"), Prism.languages.javascript), "");
  return coloured;
}

/**
 * Makes a row of a listing.
 * @param {string} className
 * @param {number | undefined} amount of bytes
 * @param {number | undefined} line
 * @param {HTMLElement} code
 */
export function createListingRow(className, amount, line, code) {
  return createElement("div", className, createElement("span", "amount", amount ? formatBytes(amount) : ""), createElement("span", "line", String(line ?? "")), code);
}
