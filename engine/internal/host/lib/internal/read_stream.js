'use strict';
// A file that is read piece by piece, a piece in each turn of the event loop.

const { Buffer } = require('../buffer');
const EventEmitter = require('../events');
const binding = require('./binding');
const { wholeUTF8Length } = require('./encoding');
const { declareUnsupported, unsupported } = require('./errors');
const { attempt, operations, optionsOf } = require('./fs_sync');

/**
 * Yields the value of each event of a name until 'close'. The source is paused while values wait, so memory stays flat.
 * @param {any} source
 * @param {string} name
 * @param {() => void} release
 */
function pull(source, name, release) {
  /** @type {unknown[]} */
  const waiting = [];
  /** @type {{error: unknown} | undefined} */
  let failure;
  let wake = () => {};
  source.on(name, (/** @type {unknown} */ value) => {
    waiting.push(value);
    source.pause();
    wake();
  });
  source.on('error', (/** @type {unknown} */ error) => {
    failure = { error };
    wake();
  });
  source.on('close', () => wake());
  return (async function* () {
    try {
      while (waiting.length > 0 || failure || !source.closed) {
        if (waiting.length > 0) yield* waiting.splice(0);
        else if (failure) throw failure.error;
        else await new Promise((resolve) => ((wake = () => resolve(undefined)), source.resume()));
      }
    } finally {
      release();
    }
  })();
}

class ReadStream extends EventEmitter {
  bytesRead = 0;
  closed = false;
  #size;
  #start;
  #length;
  #isText = false;
  /** @type {Uint8Array} the start of a character that the next piece completes */
  #held = new Uint8Array();
  /** @type {number | undefined} undefined once the stream has ended or failed */
  #descriptor;
  /** @type {boolean | undefined} undefined until someone listens or pauses */
  #isFlowing;
  #isReading = true;

  /** @param {unknown} path @param {any} [options] */
  constructor(path, options) {
    super();
    const { flags, encoding, start, end = Infinity, highWaterMark = 65536 } = optionsOf(options);
    this.path = path;
    this.#size = highWaterMark;
    this.#start = start;
    this.#length = end + 1 - (start ?? 0);
    if (encoding) this.setEncoding(encoding);
    this.#step(
      () => (this.#descriptor = operations.open(path, flags)),
      (descriptor) => {
        this.emit('open', descriptor);
        this.emit('ready');
      },
    );
  }

  /** @param {() => unknown} operation @param {(result: any) => void} use */
  #step(operation, use) {
    const report = attempt(operation);
    /** @param {Error | null} error @param {unknown} result */
    const announce = (error, result) => {
      if (error) this.#close(error);
      else if (this.#descriptor !== undefined) use(result);
      this.#isReading = false;
      this.#read();
    };
    binding.queueTask(() => report(announce));
  }

  #read() {
    if (this.#isReading || !this.#isFlowing || this.#descriptor === undefined) return;
    this.#isReading = true;
    const piece = Buffer.alloc(Math.min(this.#size, this.#length - this.bytesRead));
    const position = this.#start === undefined ? undefined : this.#start + this.bytesRead;
    this.#step(
      () => operations.read(this.#descriptor, piece, { position }),
      (count) => this.#deliver(piece.subarray(0, count)),
    );
  }

  /** @param {Uint8Array} piece empty at the end */
  #deliver(piece) {
    this.bytesRead += piece.length;
    /** @type {Uint8Array | string} */
    let chunk = piece;
    if (this.#isText) {
      const bytes = Buffer.concat([this.#held, piece]);
      const whole = piece.length > 0 ? wholeUTF8Length(bytes) : bytes.length;
      this.#held = bytes.subarray(whole);
      chunk = bytes.toString('utf8', 0, whole);
    }
    if (chunk.length > 0) this.emit('data', chunk);
    if (piece.length > 0) return;
    this.emit('end');
    this.destroy();
  }

  /** @param {unknown} [error] */
  #close(error) {
    if (this.#descriptor !== undefined) operations.close(this.#descriptor);
    this.#descriptor = undefined;
    binding.queueTask(() => {
      if (error) this.emit('error', error);
      this.closed = true;
      this.emit('close');
    });
  }

  /** @param {unknown} [error] */
  destroy(error) {
    if (this.#descriptor !== undefined) this.#close(error);
    return this;
  }

  close() {
    this.destroy();
  }

  /** @param {string} encoding */
  setEncoding(encoding) {
    if (!/^utf-?8$/i.test(encoding)) throw unsupported(`read stream of ${encoding} text`);
    this.#isText = true;
    return this;
  }

  /** @param {string | symbol} name @param {(...values: any[]) => void} listener */
  on(name, listener) {
    super.on(name, listener);
    return name === 'data' && this.#isFlowing === undefined ? this.resume() : this;
  }

  pause() {
    this.#isFlowing = false;
    return this;
  }

  resume() {
    this.#isFlowing = true;
    this.#read();
    return this;
  }

  [Symbol.asyncIterator]() {
    return pull(this, 'data', () => this.destroy());
  }
}
declareUnsupported(ReadStream.prototype, 'fs.ReadStream', ['pipe', 'read']);

module.exports = { ReadStream, pull };
