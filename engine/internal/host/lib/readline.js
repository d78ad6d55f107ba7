'use strict';
// node:readline, for the lines of a file. It does not prompt or edit.

const EventEmitter = require('./events');
const { TextDecoder } = require('./internal/encoding');
const { declareUnsupported } = require('./internal/errors');

class Interface extends EventEmitter {
  #detach;
  #unfinished = '';
  #followsReturn = false;

  /** @param {any} options options, or only an input */
  constructor(options) {
    super();
    const input = options.input ?? options;
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    /** @param {string | Uint8Array} chunk */
    const take = (chunk) => this.#take(typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true }));
    const finish = () => {
      if (this.#unfinished !== '') this.emit('line', this.#unfinished);
      this.close();
    };
    /** @param {unknown} error */
    const fail = (error) => this.emit('error', error);
    input.on('data', take).on('end', finish).on('error', fail).resume();
    this.#detach = () => input.off('data', take).off('end', finish).off('error', fail).pause();
    this.input = input;
    this.closed = false;
  }

  /** @param {string} text */
  #take(text) {
    const lines = (this.#followsReturn ? text.replace(/^\n/, '') : text).split(/\r\n|[\r\n\u2028\u2029]/);
    this.#followsReturn = text.endsWith('\r');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? '';
    for (const line of lines) this.emit('line', line);
  }

  pause() {
    this.input.pause();
    return this;
  }

  resume() {
    if (!this.closed) this.input.resume();
    return this;
  }

  close() {
    if (this.closed) return;
    this.closed = true;
    this.#detach();
    this.emit('close');
  }

  [Symbol.asyncIterator]() {
    return require('./internal/read_stream').pull(this, 'line', () => this.close());
  }
}

module.exports = { Interface, createInterface: (/** @type {unknown} */ options) => new Interface(options) };
declareUnsupported(Interface.prototype, 'readline.Interface', ['prompt', 'question', 'setPrompt', 'write']);
declareUnsupported(module.exports, 'readline', ['clearLine', 'clearScreenDown', 'cursorTo', 'emitKeypressEvents', 'moveCursor']);
