'use strict';
// node:path, with POSIX rules.

const binding = require('./internal/binding');
const { requireType, wrongType } = require('./internal/errors');

/** @param {string} path */
function isAbsolute(path) {
  requireType(path, 'string', 'path');
  return path.startsWith('/');
}

/**
 * Returns the names along a path, with "." and ".." applied.
 * @param {string} path
 */
function namesOf(path) {
  /** @type {string[]} */
  const names = [];
  for (const name of path.split('/')) {
    if (name === '' || name === '.') continue;
    if (name !== '..') names.push(name);
    else if (names.length > 0 && names.at(-1) !== '..') names.pop();
    else if (!isAbsolute(path)) names.push(name);
  }
  return names;
}

/** @param {string} path */
function normalize(path) {
  const root = isAbsolute(path) ? '/' : '';
  const body = namesOf(path).join('/');
  if (body === '' && root) return root;
  return root + (body || '.') + (path.endsWith('/') ? '/' : '');
}

/** @param {string[]} paths */
function join(...paths) {
  for (const path of paths) requireType(path, 'string', 'path');
  return normalize(paths.filter((path) => path !== '').join('/'));
}

/** @param {string[]} paths */
function resolve(...paths) {
  let whole = '';
  for (let i = paths.length - 1; i >= 0 && !whole.startsWith('/'); i--) {
    requireType(paths[i], 'string', `paths[${i}]`);
    if (paths[i] !== '') whole = `${paths[i]}/${whole}`;
  }
  return `/${namesOf(whole.startsWith('/') ? whole : `${binding.cwd()}/${whole}`).join('/')}`;
}

/**
 * @param {string} from
 * @param {string} to
 */
function relative(from, to) {
  requireType(from, 'string', 'from');
  requireType(to, 'string', 'to');
  const start = namesOf(resolve(from));
  const end = namesOf(resolve(to));
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  return [...start.slice(shared).fill('..'), ...end.slice(shared)].join('/');
}

/** @param {string} path */
function parse(path) {
  const root = isAbsolute(path) ? '/' : '';
  const trimmed = path.replace(/\/+$/, '');
  const slash = trimmed.lastIndexOf('/');
  const base = trimmed.slice(slash + 1);
  const dot = base === '..' ? -1 : base.lastIndexOf('.');
  const name = dot > 0 ? base.slice(0, dot) : base;
  return { root, dir: slash > 0 ? trimmed.slice(0, slash) : root, base, ext: base.slice(name.length), name };
}

/** @param {Partial<ReturnType<typeof parse>>} parts */
function format(parts) {
  if (typeof parts !== 'object' || parts === null) throw wrongType('pathObject', 'of type object', parts);
  const extension = parts.ext ? parts.ext.replace(/^\.?/, '.') : '';
  const base = parts.base || (parts.name ?? '') + extension;
  const folder = parts.dir || parts.root;
  if (!folder) return base;
  return folder === parts.root ? folder + base : `${folder}/${base}`;
}

/**
 * @param {string} path
 * @param {string} [suffix]
 */
function basename(path, suffix) {
  const { base } = parse(path);
  if (suffix === path) return '';
  return suffix && base !== suffix && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
}

/** @param {string} path */
const dirname = (path) => parse(path).dir || '.';

/** @param {string} path */
const extname = (path) => parse(path).ext;

/** @param {string} path */
const toNamespacedPath = (path) => path;

const path = {
  resolve,
  normalize,
  isAbsolute,
  join,
  relative,
  toNamespacedPath,
  dirname,
  basename,
  extname,
  format,
  parse,
  sep: '/',
  delimiter: ':',
};
module.exports = Object.assign(path, { posix: path });
