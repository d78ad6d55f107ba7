'use strict';
// node:fs. An asynchronous call does its work at once and reports in a later turn of the event loop.

const EventEmitter = require('./events');
const binding = require('./internal/binding');
const { declareUnsupported, requireType } = require('./internal/errors');
const { Dirent, Stats, attempt, constants, operations, optionsOf } = require('./internal/fs_sync');

/** A file that is written piece by piece. It never asks its writer to wait. */
class WriteStream extends EventEmitter {
  bytesWritten = 0;
  #encoding;
  /** @type {number | undefined} undefined once the stream has ended or failed */
  #descriptor;

  /** @param {unknown} path @param {any} [options] */
  constructor(path, options) {
    super();
    const { flags = 'w', encoding, mode } = optionsOf(options);
    this.path = path;
    this.#encoding = encoding;
    this.#step(() => (this.#descriptor = operations.open(path, flags, mode)), ['open', 'ready']);
  }

  /**
   * @param {() => unknown} operation
   * @param {string[]} events to emit if it succeeds
   * @param {unknown} [callback]
   */
  #step(operation, events, callback) {
    const report = attempt(operation);
    /** @param {Error | null} error @param {unknown} result */
    const announce = (error, result) => {
      if (typeof callback === 'function') callback(error);
      if (error) this.emit('error', error);
      else for (const event of events) this.emit(event, result);
    };
    binding.queueTask(() => report(announce));
  }

  /** @param {unknown} chunk @param {any[]} rest an encoding and a callback, each optional */
  write(chunk, ...rest) {
    if (this.#descriptor === undefined) return false;
    const encoding = typeof rest[0] === 'string' ? rest[0] : this.#encoding;
    const write = () =>
      (this.bytesWritten += operations.write(
        this.#descriptor,
        chunk,
        undefined,
        typeof chunk === 'string' ? encoding : undefined,
      ));
    // Without a callback nothing is queued, so a long synchronous run of writes holds no memory.
    if (typeof rest.at(-1) === 'function') this.#step(write, [], rest.at(-1));
    else write();
    return true;
  }

  /** @param {any[]} values a last chunk, its encoding and a callback, each optional */
  end(...values) {
    const callback = typeof values.at(-1) === 'function' ? values.pop() : undefined;
    if (values[0] !== undefined) this.write(values[0], values[1]);
    if (this.#descriptor !== undefined) this.#step(() => operations.close(this.#descriptor), ['finish', 'close'], callback);
    this.#descriptor = undefined;
    return this;
  }

  /** @param {Function} [callback] */
  close(callback) {
    this.end(callback);
  }
}

/** @param {unknown} path */
function existsSync(path) {
  try {
    operations.access(path);
    return true;
  } catch {
    return false;
  }
}

/** @type {Record<string, any>} */
const fs = {
  constants,
  Dirent,
  Stats,
  WriteStream,
  existsSync,
  /** @param {unknown} path @param {any} [options] */
  createWriteStream: (path, options) => new WriteStream(path, options),
  /** @param {unknown} path @param {any} [options] */
  createReadStream: (path, options) => new (require('./internal/read_stream').ReadStream)(path, options),
  get promises() {
    return require('./fs/promises');
  },
};

for (const [name, operation] of Object.entries(operations)) {
  fs[`${name}Sync`] = operation;
  fs[name] = (/** @type {any[]} */ ...values) => {
    const callback = name === 'close' && values.length === 1 ? () => {} : values.pop();
    requireType(callback, 'function', 'cb');
    const report = attempt(() => operation(...values));
    const withBuffer = (/** @type {unknown[]} */ ...outcome) => callback(...outcome, values[1]);
    binding.queueTask(() => report(name === 'read' || name === 'write' ? withBuffer : callback));
  };
}
declareUnsupported(fs, 'fs', ['chmodSync', 'cpSync', 'globSync', 'opendirSync', 'watch', 'watchFile']);

module.exports = fs;
