'use strict';
// TextEncoder and TextDecoder.

const binding = require('./binding');
const { codedError, wrongType } = require('./errors');

/**
 * Returns the bytes of a buffer or a view, without copying them.
 * @param {any} source
 * @returns {Uint8Array | undefined}
 */
function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  return binding.kindOf(source).endsWith('ArrayBuffer') ? new Uint8Array(source) : undefined;
}

/**
 * Returns how many of some UTF-8 bytes make whole characters.
 * @param {Uint8Array} bytes
 */
function wholeUTF8Length(bytes) {
  for (let start = bytes.length - 1; start >= Math.max(bytes.length - 3, 0); start--) {
    const needed = Math.clz32(~(bytes[start] << 24));
    if (needed !== 1) return start + needed > bytes.length ? start : bytes.length;
  }
  return bytes.length;
}

class TextEncoder {
  get encoding() {
    return 'utf-8';
  }

  encode(text = '') {
    return new Uint8Array(binding.encode(`${text}`, 'utf8'));
  }

  /** @param {string} text @param {Uint8Array} target */
  encodeInto(text, target) {
    const all = this.encode(text).subarray(0, target.length);
    const bytes = all.subarray(0, wholeUTF8Length(all));
    target.set(bytes);
    return { read: binding.decode(bytes, 'utf8').length, written: bytes.length };
  }
}

/** @type {Record<string, string>} the standard name for each label */
const ENCODINGS = {
  'utf-8': 'utf-8',
  utf8: 'utf-8',
  'utf-16': 'utf-16le',
  'utf-16le': 'utf-16le',
  latin1: 'windows-1252',
  'iso-8859-1': 'windows-1252',
  ascii: 'windows-1252',
  'windows-1252': 'windows-1252',
};

class TextDecoder {
  /** @type {Uint8Array} the start of a character that the next chunk completes */
  #held = new Uint8Array();
  #isAtStart = true;

  /** @param {string} [label] @param {{fatal?: boolean, ignoreBOM?: boolean}} [options] */
  constructor(label = 'utf-8', options) {
    this.encoding = ENCODINGS[label.trim().toLowerCase()];
    if (!this.encoding)
      throw codedError(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', `The "${label}" encoding is not supported`);
    this.fatal = Boolean(options?.fatal);
    this.ignoreBOM = Boolean(options?.ignoreBOM);
  }

  /** @param {unknown} [input] @param {{stream?: boolean}} [options] */
  decode(input = new Uint8Array(), options) {
    let bytes = bytesOf(input);
    if (!bytes) throw wrongType('input', 'an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView', input);
    if (this.#held.length > 0) bytes = require('../buffer').Buffer.concat([this.#held, bytes]);
    const whole = bytes.subarray(0, options?.stream ? this.#wholeLength(bytes) : bytes.length);
    this.#held = Uint8Array.from(bytes.subarray(whole.length));
    if (this.fatal && this.encoding === 'utf-8' && !binding.isUTF8(whole)) {
      throw codedError(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', 'The encoded data was not valid for encoding utf-8');
    }
    const text = binding.decode(whole, this.encoding.replace('utf-', 'utf'));
    const dropsMark = this.#isAtStart && !this.ignoreBOM && text.startsWith('\ufeff');
    this.#isAtStart = !options?.stream || (this.#isAtStart && text === '');
    return dropsMark ? text.slice(1) : text;
  }

  /** @param {Uint8Array} bytes */
  #wholeLength(bytes) {
    if (this.encoding === 'utf-16le') return bytes.length - (bytes.length % 2);
    return this.encoding === 'utf-8' ? wholeUTF8Length(bytes) : bytes.length;
  }
}

module.exports = { TextDecoder, TextEncoder, bytesOf, wholeUTF8Length };
