'use strict';
// The objects that Error.prepareStackTrace is given, one for each frame.

/**
 * @typedef {object} Frame
 * @property {string} text
 * @property {string} name
 * @property {string} file
 * @property {string} receiver
 * @property {string} method
 * @property {string} evalOrigin
 * @property {number} line
 * @property {number} column
 * @property {boolean} isConstructor
 * @property {boolean} isAsync
 */

class CallSite {
  #frame;

  /** @param {Frame} frame */
  constructor(frame) {
    this.#frame = frame;
  }

  /** @type {Record<string, (frame: Frame) => unknown>} */
  static #readers = {
    getColumnNumber: (frame) => frame.column || null,
    getEvalOrigin: (frame) => (frame.evalOrigin ? `eval at ${frame.evalOrigin}` : undefined),
    getFileName: (frame) => frame.file || null,
    getFunction: () => undefined,
    getFunctionName: (frame) => frame.name || null,
    getLineNumber: (frame) => frame.line || null,
    getMethodName: (frame) => (frame.receiver && (frame.method || frame.name)) || null,
    getScriptNameOrSourceURL: (frame) => frame.file || null,
    getThis: () => undefined,
    getTypeName: (frame) => frame.receiver || null,
    isAsync: (frame) => frame.isAsync,
    isConstructor: (frame) => frame.isConstructor,
    isEval: (frame) => frame.evalOrigin !== '',
    isNative: () => false,
    isToplevel: (frame) => frame.receiver === '',
    toString: (/** @type {Frame} */ frame) => frame.text,
  };

  static {
    for (const [name, read] of Object.entries(this.#readers)) {
      Object.defineProperty(this.prototype, name, {
        /** @this {CallSite} */
        value() {
          return read(this.#frame);
        },
      });
    }
  }
}

module.exports = { CallSite };
