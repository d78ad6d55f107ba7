'use strict';
// URLSearchParams, and percent-encoding.

const binding = require('./binding');

/** @typedef {[name: string, value: string]} Pair */

/** @param {string} text @param {RegExp} unsafe */
function percentEncode(text, unsafe) {
  /** @param {string} character */
  const encode = (character) =>
    binding
      .decode(new Uint8Array(binding.encode(character, 'utf8')), 'hex')
      .toUpperCase()
      .replace(/../g, '%$&');
  return text.replace(unsafe, encode);
}

/** @param {string} text */
function percentDecode(text) {
  return text.replace(/(%[\da-f]{2})+/gi, (run) =>
    binding.decode(new Uint8Array(binding.encode(run.replaceAll('%', ''), 'hex')), 'utf8'),
  );
}

/** @param {string} query @returns {Pair[]} */
function parseQuery(query) {
  const fields = query.replace(/^\?/, '').replaceAll('+', ' ').split('&');
  return fields.filter(Boolean).map((field) => {
    const [name, ...value] = field.split('=');
    return [percentDecode(name), percentDecode(value.join('='))];
  });
}

/** @param {string} text */
const encodeField = (text) => percentEncode(text, /[^\w*.\- ]/gu).replaceAll(' ', '+');

/** @type {(parameters: URLSearchParams, query: string, onChange: (query: string) => void) => void} ties parameters to a URL */
let link = () => {};

class URLSearchParams {
  /** @type {Pair[]} */
  #pairs;
  /** @type {((query: string) => void) | undefined} */
  #onChange;

  static {
    link = (parameters, query, onChange) => {
      parameters.#pairs = parseQuery(query);
      parameters.#onChange = onChange;
    };
  }

  /** @param {any} [source] a query, pairs, or a record */
  constructor(source = '') {
    if (typeof source !== 'object' || source === null) this.#pairs = parseQuery(`${source}`);
    else
      this.#pairs = Array.from(source[Symbol.iterator] ? source : Object.entries(source), ([name, value]) => [
        `${name}`,
        `${value}`,
      ]);
  }

  /** @param {Pair[]} pairs */
  #update(pairs) {
    this.#pairs = pairs;
    this.#onChange?.(this.toString());
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {string} name @param {unknown} value */
  append(name, value) {
    this.#pairs.push([`${name}`, `${value}`]);
    this.#update(this.#pairs);
  }

  /** @param {string} name @param {unknown} value */
  set(name, value) {
    const first = this.#pairs.find((pair) => pair[0] === `${name}`);
    if (!first) return this.append(name, value);
    first[1] = `${value}`;
    return this.#update(this.#pairs.filter((pair) => pair === first || pair[0] !== first[0]));
  }

  /** @param {string} name @param {unknown} [value] */
  delete(name, value) {
    this.#update(this.#pairs.filter((pair) => pair[0] !== `${name}` || (value !== undefined && pair[1] !== `${value}`)));
  }

  sort() {
    this.#update(this.#pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
  }

  /** @param {string} name */
  getAll(name) {
    return this.#pairs.filter((pair) => pair[0] === `${name}`).map((pair) => pair[1]);
  }

  /** @param {string} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {string} name @param {unknown} [value] */
  has(name, value) {
    return this.getAll(name).some((other) => value === undefined || other === `${value}`);
  }

  /** @param {Function} visit @param {unknown} [receiver] */
  forEach(visit, receiver) {
    for (const [name, value] of this.#pairs) visit.call(receiver, value, name, this);
  }

  keys() {
    return this.#pairs.map((pair) => pair[0]).values();
  }

  values() {
    return this.#pairs.map((pair) => pair[1]).values();
  }

  entries() {
    return this.#pairs.map((pair) => [...pair]).values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return this.#pairs.map((pair) => pair.map(encodeField).join('=')).join('&');
  }

  /** @param {number} _depth @param {object} options @param {(value: unknown, options: object) => string} inspect */
  [Symbol.for('nodejs.util.inspect.custom')](_depth, options, inspect) {
    const entries = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(' => '));
    return entries.length === 0 ? 'URLSearchParams {}' : `URLSearchParams { ${entries.join(', ')} }`;
  }
}

module.exports = { URLSearchParams, link, percentDecode, percentEncode };
