'use strict';
// node:url: URL for ASCII hosts, URLSearchParams, and file URLs.

const binding = require('./internal/binding');
const { codedError, declareUnsupported, requireType, wrongType } = require('./internal/errors');
const { URLSearchParams, link, percentDecode, percentEncode } = require('./internal/search_params');

/** @type {Record<string, string | undefined>} the schemes that have a host and a path, and their usual ports */
const SPECIAL_PORTS = { 'file:': '', 'ftp:': '21', 'http:': '80', 'https:': '443', 'ws:': '80', 'wss:': '443' };

const REFERENCE = /^([a-z][a-z\d+.-]*:)?(?:\/\/([^/?#]*))?([^?#]*)(\?[^#]*)?(#.*)?$/is;
const AUTHORITY = /^(?:([^:]*)(?::(.*))?@)?(\[[\da-f:.]+\]|[^\s:@<>[\]^|]*)(?::(\d*))?$/is;

/** What each part of a URL must encode. */
const UNSAFE = {
  user: /[^!$%&'()*+,\-.\w~]/gu,
  path: /[^!-~]|["#<>?^`{}]/gu,
  opaquePath: /[^ -~]/gu,
  search: /[^!-~]|["#<>']/gu,
  hash: /[^!-~]|["<>`]/gu,
};

/**
 * @typedef {object} Parts
 * @property {string} protocol
 * @property {string} username
 * @property {string} password
 * @property {string | undefined} hostname undefined when the URL has no "//"
 * @property {string} port
 * @property {string} pathname
 * @property {string} search with its "?"
 * @property {string} hash with its "#"
 */

/** @param {string} path starts with a slash */
function removeDots(path) {
  const kept = [];
  const names = path.split('/').slice(1);
  for (const [index, name] of names.entries()) {
    const dots = name.replace(/%2e/gi, '.');
    if (dots === '..') kept.pop();
    if (dots !== '.' && dots !== '..') kept.push(name);
    else if (index === names.length - 1) kept.push('');
  }
  return `/${kept.join('/')}`;
}

/**
 * @param {string} protocol
 * @param {string | undefined} authority
 */
function parseAuthority(protocol, authority) {
  const usualPort = SPECIAL_PORTS[protocol];
  const match = AUTHORITY.exec(authority ?? '');
  if (!match) return undefined;
  const [, username = '', password = '', host, digits] = match;
  const port = digits ? `${Number(digits)}` : '';
  if (Number(port) > 65535 || (usualPort && host === '')) return undefined;
  let hostname = usualPort === undefined ? authority && host : host.toLowerCase();
  if (protocol === 'file:' && hostname === 'localhost') hostname = '';
  return {
    username: percentEncode(username, UNSAFE.user),
    password: percentEncode(password, UNSAFE.user),
    hostname,
    port: port === usualPort ? '' : port,
  };
}

/**
 * @param {string} text
 * @param {Parts} [base]
 * @returns {Parts | undefined}
 */
function parse(text, base) {
  let cleaned = text.trim().replace(/[\t\n\r]/g, '');
  const scheme = REFERENCE.exec(cleaned)?.[1]?.toLowerCase();
  const protocol = scheme ?? base?.protocol;
  if (protocol === undefined) return undefined;
  const isSpecial = protocol in SPECIAL_PORTS;
  const isRelative = base !== undefined && (scheme === undefined || (isSpecial && scheme === base.protocol));
  if (isSpecial) cleaned = cleaned.replace(/^[^?#]*/, (head) => head.replaceAll('\\', '/'));
  if (SPECIAL_PORTS[protocol] && !isRelative) cleaned = cleaned.replace(/:\/*/, '://');

  const [, , authority, given, query, hash = ''] = REFERENCE.exec(cleaned) ?? [];
  const inherited = isRelative && authority === undefined ? base : undefined;
  const origin = inherited ?? parseAuthority(protocol, authority);
  if (!origin) return undefined;
  let path = given;
  if (inherited && !path.startsWith('/')) path = path ? inherited.pathname.replace(/[^/]*$/, '') + path : inherited.pathname;
  if (isSpecial && !path.startsWith('/')) path = `/${path}`;
  return {
    ...origin,
    protocol,
    pathname: path.startsWith('/') ? removeDots(percentEncode(path, UNSAFE.path)) : percentEncode(path, UNSAFE.opaquePath),
    search: percentEncode(query ?? (inherited && !given ? inherited.search : ''), UNSAFE.search),
    hash: percentEncode(hash, UNSAFE.hash),
  };
}

/** @param {Parts} parts */
function serialize({ protocol, username, password, hostname, port, pathname, search, hash }) {
  const user = username || password ? `${username}${password && ':'}${password}@` : '';
  const authority = hostname === undefined ? '' : `//${user}${hostname}${port && ':'}${port}`;
  return protocol + authority + pathname + search + hash;
}

/** @param {unknown} text @param {unknown} base */
function parseAgainst(text, base) {
  if (base === undefined) return parse(`${text}`);
  const baseParts = parse(`${base}`);
  return baseParts && parse(`${text}`, baseParts);
}

/** @param {string} mark @param {unknown} value */
const marked = (mark, value) => (value === '' || `${value}`.startsWith(mark) ? `${value}` : mark + value);

class URL {
  #parts;
  #searchParams = new URLSearchParams();

  /** @param {unknown} input @param {unknown} [base] */
  constructor(input, base) {
    const parts = parseAgainst(input, base);
    if (!parts)
      throw Object.assign(
        new TypeError('Invalid URL'),
        { code: 'ERR_INVALID_URL', input: `${input}` },
        base && { base: `${base}` },
      );
    this.#parts = parts;
    this.#change({});
  }

  /** @param {unknown} input @param {unknown} [base] */
  static canParse(input, base) {
    return parseAgainst(input, base) !== undefined;
  }

  /** @param {unknown} input @param {unknown} [base] */
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  /** @param {Partial<Parts>} changes ignored if they make the URL invalid */
  #change(changes) {
    this.#parts = parse(serialize({ ...this.#parts, ...changes })) ?? this.#parts;
    link(this.#searchParams, this.#parts.search, (query) => (this.#parts.search = marked('?', query)));
  }

  static {
    /** @type {Record<string, (value: string) => string>} what each part makes of a value that is assigned to it */
    const cleaners = {
      protocol: (value) => value.replace(/(:.*)?$/, ':'),
      username: (value) => percentEncode(value, UNSAFE.user),
      password: (value) => percentEncode(value, UNSAFE.user),
      hostname: String,
      port: String,
      pathname: (value) => marked('/', percentEncode(value, UNSAFE.path)),
      search: (value) => marked('?', percentEncode(value, UNSAFE.search)),
      hash: (value) => marked('#', value),
    };
    for (const [name, clean] of Object.entries(cleaners)) {
      Object.defineProperty(this.prototype, name, {
        /** @this {URL} */
        get() {
          return (Reflect.get(this.#parts, name) ?? '').replace(/^[?#]$/, '');
        },
        /** @this {URL} */
        set(value) {
          this.#change({ [name]: clean(`${value}`) });
        },
      });
    }
  }

  get href() {
    return serialize(this.#parts);
  }

  set href(value) {
    this.#change(new URL(value).#parts);
  }

  get host() {
    return (this.#parts.hostname ?? '') + marked(':', this.#parts.port);
  }

  set host(value) {
    const [hostname, port = this.#parts.port] = value.split(':');
    this.#change({ hostname, port });
  }

  get origin() {
    return SPECIAL_PORTS[this.#parts.protocol] ? `${this.#parts.protocol}//${this.host}` : 'null';
  }

  get searchParams() {
    return this.#searchParams;
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }

  /** @param {number} depth @param {object} options @param {Function} inspect */
  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    if (depth < 0) return this;
    const names = [
      'href',
      'origin',
      'protocol',
      'username',
      'password',
      'host',
      'hostname',
      'port',
      'pathname',
      'search',
      'searchParams',
      'hash',
    ];
    return `URL ${inspect(Object.fromEntries(names.map((name) => [name, Reflect.get(this, name)])), options)}`;
  }
}

/** @param {any} url */
function fileURLToPath(url) {
  if (typeof url !== 'string' && url?.href === undefined)
    throw wrongType('path', 'of type string or an instance of URL', url);
  const { protocol, pathname } = /** @type {any} */ (new URL(url));
  if (protocol !== 'file:') throw codedError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  return percentDecode(pathname);
}

/** @param {string} path */
function pathToFileURL(path) {
  requireType(path, 'string', 'path');
  const absolute = require('./path').resolve(path);
  return new URL(binding.fileURL(path.endsWith('/') && absolute !== '/' ? `${absolute}/` : absolute));
}

module.exports = { URL, URLSearchParams, fileURLToPath, pathToFileURL };
declareUnsupported(module.exports, 'url', ['format', 'parse', 'resolve']);
