'use strict';
// The file operations of node:fs, each in its synchronous form and under its plain name.

const binding = require('./binding');
const { codedError, wrongType, wrongValue } = require('./errors');

const { files } = binding;

const constants = {
  F_OK: 0,
  X_OK: 1,
  W_OK: 2,
  R_OK: 4,
  COPYFILE_EXCL: 1,
  S_IFMT: 0o170000,
  S_IFREG: 0o100000,
  S_IFDIR: 0o40000,
  S_IFLNK: 0o120000,
};

/** @param {any} path a string, a file URL or a Buffer */
function pathOf(path) {
  if (typeof path === 'string') return path;
  if (path instanceof Uint8Array) return binding.decode(path, 'utf8');
  if (path?.href !== undefined) return require('../url').fileURLToPath(path);
  throw wrongType('path', 'of type string or an instance of Buffer or URL', path);
}

/** @param {any} options options, or only an encoding */
const optionsOf = (options) => (typeof options === 'string' ? { encoding: options } : (options ?? {}));

/** @param {any} data @param {string} [encoding] */
function dataOf(data, encoding) {
  if (typeof data === 'string') return encoding ? require('../buffer').Buffer.from(data, encoding) : data;
  if (ArrayBuffer.isView(data)) return data;
  throw wrongType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
}

/** Says what kind of thing a path names. */
class FileKind {
  #kind;

  /** @param {number} mode */
  constructor(mode) {
    this.#kind = mode & constants.S_IFMT;
  }

  isFile() {
    return this.#kind === constants.S_IFREG;
  }

  isDirectory() {
    return this.#kind === constants.S_IFDIR;
  }

  isSymbolicLink() {
    return this.#kind === constants.S_IFLNK;
  }
}

class Stats extends FileKind {
  /** @param {{mode: number, size: number, mtimeMs: number}} facts */
  constructor(facts) {
    super(facts.mode);
    this.mode = facts.mode;
    this.size = facts.size;
    this.mtimeMs = facts.mtimeMs;
    this.mtime = new Date(facts.mtimeMs);
  }
}

class Dirent extends FileKind {
  /** @param {string} name @param {string} parentPath */
  constructor(name, parentPath) {
    super(files.lstat(`${parentPath}/${name}`).mode);
    this.name = name;
    this.parentPath = parentPath;
  }
}

/**
 * Runs an operation that returns undefined when its path does not exist.
 * @template T
 * @param {() => T} operation
 */
function unlessMissing(operation) {
  try {
    return operation();
  } catch (error) {
    if (Reflect.get(Object(error), 'code') === 'ENOENT') return undefined;
    throw error;
  }
}

/** @param {typeof files.stat} read */
function statWith(read) {
  /** @param {unknown} path @param {{throwIfNoEntry?: boolean}} [options] */
  return (path, options) => {
    const stat = () => new Stats(read(pathOf(path)));
    return options?.throwIfNoEntry === false ? unlessMissing(stat) : stat();
  };
}

/** @param {unknown} path @param {string} [flags] @param {number} [mode] */
function open(path, flags = 'r', mode = 0o666) {
  if (!/^(rs?|wx?|a[xs]?)\+?$/.test(flags)) throw wrongValue('flags', flags);
  return files.open(pathOf(path), flags, mode);
}

/**
 * @template T
 * @param {unknown} file a path, or a descriptor that stays open
 * @param {string} flags
 * @param {number | undefined} mode
 * @param {(descriptor: number) => T} use
 */
function withFile(file, flags, mode, use) {
  if (typeof file === 'number') return use(file);
  const descriptor = open(file, flags, mode);
  try {
    return use(descriptor);
  } finally {
    files.close(descriptor);
  }
}

/** @param {unknown} file @param {any} [options] */
function readFile(file, options) {
  const { encoding, flag = 'r' } = optionsOf(options);
  const buffer = require('../buffer').Buffer.from(withFile(file, flag, undefined, files.readAll));
  return encoding ? buffer.toString(encoding) : buffer;
}

/** @param {unknown} file @param {unknown} data @param {any} [options] */
function writeFile(file, data, options) {
  const { encoding, flag = 'w', mode } = optionsOf(options);
  const bytes = dataOf(data, encoding);
  withFile(file, flag, mode, (descriptor) => binding.write(descriptor, bytes));
}

/**
 * Returns the bytes and the position that the arguments of read or write choose.
 * @param {ArrayBufferView} view
 * @param {any[]} rest an offset, a length and a position, or options that hold them
 * @returns {[Uint8Array, number]}
 */
function rangeOf(view, rest) {
  const { offset, length, position } =
    typeof rest[0] === 'object' && rest[0] ? rest[0] : { offset: rest[0], length: rest[1], position: rest[2] };
  const start = offset ?? 0;
  return [new Uint8Array(view.buffer, view.byteOffset + start, length ?? view.byteLength - start), Number(position ?? -1)];
}

/** @param {string} folder @param {boolean} recursive */
function listFolder(folder, recursive) {
  const entries = files.readdir(folder).map((name) => new Dirent(name, folder));
  for (let i = 0; recursive && i < entries.length; i++) {
    if (entries[i].isDirectory()) entries.push(...listFolder(`${entries[i].parentPath}/${entries[i].name}`, false));
  }
  return entries;
}

/** @type {Record<string, (...values: any[]) => any>} */
const operations = {
  open,
  readFile,
  writeFile,
  appendFile: (file, data, options) => writeFile(file, data, { flag: 'a', ...optionsOf(options) }),
  close: (descriptor) => files.close(descriptor),
  read: (descriptor, view, ...rest) => files.read(descriptor, ...rangeOf(view, rest)),
  write(descriptor, data, ...rest) {
    if (typeof data === 'string') return binding.write(descriptor, dataOf(data, rest[1]), Number(rest[0] ?? -1));
    return binding.write(descriptor, ...rangeOf(dataOf(data), rest));
  },
  fsync: (descriptor) => files.sync(descriptor),
  stat: statWith(files.stat),
  lstat: statWith(files.lstat),
  fstat: (descriptor) => new Stats(files.fstat(descriptor)),
  access: (path, mode = 0) => files.access(pathOf(path), mode),
  readdir(path, options) {
    const folder = pathOf(path);
    if (!options?.withFileTypes && !options?.recursive) return files.readdir(folder);
    const entries = listFolder(folder, options.recursive);
    return options.withFileTypes
      ? entries
      : entries.map(({ parentPath, name }) => `${parentPath}/${name}`.slice(folder.length + 1));
  },
  mkdir: (path, options) => files.mkdir(pathOf(path), Boolean(options?.recursive)),
  mkdtemp: (prefix) => files.mkdtemp(pathOf(prefix)),
  unlink: (path) => files.unlink(pathOf(path)),
  rmdir: (path) => files.rmdir(pathOf(path)),
  rm(path, options) {
    const stats = operations.lstat(path, { throwIfNoEntry: !options?.force });
    if (stats?.isDirectory() && !options?.recursive)
      throw codedError(Error, 'ERR_FS_EISDIR', `Path is a directory: ${pathOf(path)}`);
    if (stats) files.removeAll(pathOf(path));
  },
  rename: (from, to) => files.rename(pathOf(from), pathOf(to)),
  copyFile: (from, to, mode) => writeFile(to, readFile(from), { flag: mode & constants.COPYFILE_EXCL ? 'wx' : 'w' }),
  symlink: (target, path) => files.symlink(pathOf(target), pathOf(path)),
  realpath: (path) => files.realpath(pathOf(path)),
};

/**
 * Does an operation, and returns a function that tells a callback how it went.
 * @param {() => unknown} operation
 * @returns {(callback: Function) => void}
 */
function attempt(operation) {
  try {
    const result = operation();
    return (callback) => (result === undefined ? callback(null) : callback(null, result));
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    // In Node the error is made later, with nothing on the stack.
    error.stack = `${error}`;
    return (callback) => callback(error);
  }
}

module.exports = { Dirent, Stats, attempt, constants, operations, optionsOf };
