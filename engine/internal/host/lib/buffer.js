'use strict';
// node:buffer.

const binding = require('./internal/binding');
const { bytesOf, wholeUTF8Length } = require('./internal/encoding');
const { codedError, outOfRange, requireType, wrongType } = require('./internal/errors');

const MAX_LENGTH = Number.MAX_SAFE_INTEGER;
const INSPECT_MAX_BYTES = 50;

/** @type {Record<string, string>} the host's name for each encoding */
const ENCODINGS = Object.assign(Object.create(null), {
  utf8: 'utf8',
  'utf-8': 'utf8',
  hex: 'hex',
  base64: 'base64',
  base64url: 'base64url',
  latin1: 'latin1',
  binary: 'latin1',
  ascii: 'ascii',
  utf16le: 'utf16le',
  'utf-16le': 'utf16le',
  ucs2: 'utf16le',
  'ucs-2': 'utf16le',
});

/** @param {unknown} [name] */
function encodingOf(name) {
  const encoding = ENCODINGS[`${name ?? 'utf8'}`.toLowerCase()];
  if (!encoding) throw codedError(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`);
  return encoding;
}

/** @param {Uint8Array} left @param {Uint8Array} right */
function compare(left, right) {
  const index = left.findIndex((byte, i) => byte !== right[i]);
  return Math.sign(index === -1 || index === right.length ? left.length - right.length : left[index] - right[index]);
}

class Buffer extends Uint8Array {
  static poolSize = 8192;
  static compare = compare;

  /**
   * @param {any} source
   * @param {any} [encodingOrOffset]
   * @param {any} [length]
   * @returns {any}
   */
  static from(source, encodingOrOffset, length) {
    if (typeof source === 'string')
      return new Buffer(
        binding.encode(source, encodingOf(typeof encodingOrOffset === 'string' ? encodingOrOffset : undefined)),
      );
    if (binding.kindOf(source).endsWith('ArrayBuffer')) return new Buffer(source, encodingOrOffset, length);
    if (typeof source === 'object' && source?.length !== undefined) return new Buffer(source);
    if (source?.type === 'Buffer') return new Buffer(source.data);
    throw wrongType(
      'first argument',
      'of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object',
      source,
    );
  }

  /** @param {number} size @param {any} [fill] @param {any} [encoding] */
  static alloc(size, fill, encoding) {
    requireType(size, 'number', 'size');
    if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange('size', `>= 0 && <= ${MAX_LENGTH}`, size);
    return fill === undefined ? new Buffer(size) : new Buffer(size).fill(fill, encoding);
  }

  /** @param {number} size */
  static allocUnsafe(size) {
    return Buffer.alloc(size);
  }

  /** @param {number} size */
  static allocUnsafeSlow(size) {
    return Buffer.alloc(size);
  }

  /** @param {unknown} value */
  static isBuffer(value) {
    return value instanceof Buffer;
  }

  /** @param {unknown} name */
  static isEncoding(name) {
    return typeof name === 'string' && name.toLowerCase() in ENCODINGS;
  }

  /** @param {any} source @param {string} [encoding] */
  static byteLength(source, encoding) {
    return (typeof source === 'string' ? Buffer.from(source, encoding) : source).byteLength;
  }

  /** @param {Uint8Array[]} parts */
  static concat(parts, length = parts.reduce((sum, part) => sum + part.length, 0)) {
    const whole = new Buffer(length);
    let offset = 0;
    for (const part of parts) offset += Buffer.prototype.copy.call(part, whole, offset);
    return whole;
  }

  /** @param {string} [encoding] */
  toString(encoding, start = 0, end = this.length) {
    return binding.decode(this.subarray(Math.max(start, 0), Math.max(end, 0)), encodingOf(encoding));
  }

  toJSON() {
    return { type: 'Buffer', data: [...this] };
  }

  /** @param {string} text @param {any[]} rest an offset, a length and an encoding, each optional */
  write(text, ...rest) {
    const encoding = encodingOf(typeof rest.at(-1) === 'string' ? rest.pop() : undefined);
    const [offset = 0, length = this.length] = rest;
    const bytes = new Uint8Array(binding.encode(text, encoding)).subarray(0, Math.min(length, this.length - offset));
    const written = encoding === 'utf8' ? wholeUTF8Length(bytes) : bytes.length;
    this.set(bytes.subarray(0, written), offset);
    return written;
  }

  /** @param {any} value @param {any[]} rest a start, an end and an encoding, each optional */
  fill(value, ...rest) {
    const encoding = typeof rest.at(-1) === 'string' ? rest.pop() : undefined;
    const [start = 0, end = this.length] = rest;
    if (typeof value === 'number') return super.fill(value, start, end);
    const pattern = Buffer.from(value, encoding);
    for (let i = start; i < end; i++) this[i] = pattern[(i - start) % pattern.length];
    return this;
  }

  /** @param {Uint8Array} target */
  copy(target, targetStart = 0, start = 0, end = this.length) {
    const bytes = this.subarray(start, Math.min(end, start + Math.max(target.length - targetStart, 0)));
    if (bytes.length > 0) target.set(bytes, targetStart);
    return bytes.length;
  }

  /** @param {number} [start] @param {number} [end] */
  slice(start, end) {
    return this.subarray(start, end);
  }

  /** @param {Uint8Array} other */
  equals(other) {
    return compare(this, other) === 0;
  }

  /** @param {Uint8Array} other */
  compare(other) {
    return compare(this, other);
  }

  /** @param {any} sought @param {any} [start] @param {string} [encoding] */
  indexOf(sought, start = 0, encoding) {
    if (typeof sought === 'number') return super.indexOf(sought & 0xff, start);
    const pattern = Buffer.from(sought, encoding ?? start);
    const from = start < 0 ? Math.max(this.length + start, 0) : Number(start) || 0;
    for (let at = from; at + pattern.length <= this.length; at++) {
      let matched = 0;
      while (matched < pattern.length && this[at + matched] === pattern[matched]) matched++;
      if (matched === pattern.length) return at;
    }
    return -1;
  }

  /** @param {any} sought @param {any} [start] @param {string} [encoding] */
  includes(sought, start, encoding) {
    return this.indexOf(sought, start, encoding) !== -1;
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `<Buffer ${require('./internal/inspect_kinds').hexBytes(this, INSPECT_MAX_BYTES)}>`;
  }
}

const scratchBytes = new Uint8Array(8);
const scratch = new DataView(scratchBytes.buffer);

/**
 * @param {Uint8Array} buffer
 * @param {number} offset
 * @param {number} size
 */
function checkOffset(buffer, offset, size) {
  if (buffer.length < size)
    throw codedError(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', 'Attempt to access memory outside buffer bounds');
  if (!(offset >= 0 && offset + size <= buffer.length))
    throw outOfRange('offset', `>= 0 and <= ${buffer.length - size}`, offset);
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} count of the integers that fit
 */
function checkValue(value, least, count) {
  if (value < least || value >= least + count) throw outOfRange('value', `>= ${least} and <= ${least + count - 1}`, value);
}

/**
 * @param {string} name as in readNAME
 * @param {Function} read
 * @param {Function} write
 */
function addAccessors(name, read, write) {
  for (const spelling of [name, name.replace('UInt', 'Uint')]) {
    Object.assign(Buffer.prototype, { [`read${spelling}`]: read, [`write${spelling}`]: write });
  }
}

/**
 * Adds the methods that read and write one type of number. They go through a scratch view, so they make no garbage.
 * @param {string} name as in readNAME
 * @param {string} type as in DataView's getTYPE
 * @param {number} size
 * @param {boolean} isLittleEndian
 */
function defineAccessors(name, type, size, isLittleEndian) {
  const get = Reflect.get(scratch, `get${type}`);
  const set = Reflect.get(scratch, `set${type}`);
  const limit = 2 ** (8 * size);
  const least = type.startsWith('Int') ? -limit / 2 : 0;
  const isBounded = /^(Int|Uint)/.test(type);
  /** @this {Buffer} */
  function read(offset = 0) {
    checkOffset(this, offset, size);
    for (let i = 0; i < size; i++) scratchBytes[i] = this[offset + i];
    return get.call(scratch, 0, isLittleEndian);
  }
  /** @this {Buffer} @param {number} value */
  function write(value, offset = 0) {
    if (isBounded) checkValue(value, least, limit);
    checkOffset(this, offset, size);
    set.call(scratch, 0, value, isLittleEndian);
    for (let i = 0; i < size; i++) this[offset + i] = scratchBytes[i];
    return offset + size;
  }
  addAccessors(name, read, write);
}

defineAccessors('Int8', 'Int8', 1, true);
defineAccessors('UInt8', 'Uint8', 1, true);
for (const [name, type] of Object.entries({
  Int16: 'Int16',
  UInt16: 'Uint16',
  Int32: 'Int32',
  UInt32: 'Uint32',
  Float: 'Float32',
  Double: 'Float64',
  BigInt64: 'BigInt64',
  BigUInt64: 'BigUint64',
})) {
  const size = Number(type.slice(-2)) / 8;
  defineAccessors(`${name}LE`, type, size, true);
  defineAccessors(`${name}BE`, type, size, false);
}

/**
 * Adds the methods that read and write an integer of one to six bytes.
 * @param {string} name as in readNAME
 */
function defineSizedAccessors(name) {
  /** @param {number} size */
  function leastOf(size) {
    requireType(size, 'number', 'byteLength');
    if (!(size >= 1 && size <= 6)) throw outOfRange('byteLength', '>= 1 and <= 6', size);
    return name.startsWith('Int') ? -(256 ** size) / 2 : 0;
  }
  /** @type {(offset: number, size: number, rank: number) => number} where the byte worth 256 ** rank lies */
  const placeOf = name.endsWith('LE') ? (offset, _, rank) => offset + rank : (offset, size, rank) => offset + size - 1 - rank;
  /** @this {Buffer} @param {number} offset @param {number} size */
  function read(offset, size) {
    const least = leastOf(size);
    checkOffset(this, offset, size);
    let value = 0;
    for (let rank = 0; rank < size; rank++) value += this[placeOf(offset, size, rank)] * 256 ** rank;
    return value < least + 256 ** size ? value : value - 256 ** size;
  }
  /** @this {Buffer} @param {number} value @param {number} offset @param {number} size */
  function write(value, offset, size) {
    checkValue(value, leastOf(size), 256 ** size);
    checkOffset(this, offset, size);
    for (let rank = 0; rank < size; rank++) this[placeOf(offset, size, rank)] = Math.floor(Math.trunc(value) / 256 ** rank);
    return offset + size;
  }
  addAccessors(name, read, write);
}

for (const name of ['IntLE', 'IntBE', 'UIntLE', 'UIntBE']) defineSizedAccessors(name);

for (const size of [2, 4, 8]) {
  /** @this {Buffer} */
  function swap() {
    if (this.length % size !== 0)
      throw codedError(RangeError, 'ERR_INVALID_BUFFER_SIZE', `Buffer size must be a multiple of ${8 * size}-bits`);
    for (let start = 0; start < this.length; start += size) {
      for (let i = start, j = start + size - 1; i < j; i++, j--) [this[i], this[j]] = [this[j], this[i]];
    }
    return this;
  }
  Object.assign(Buffer.prototype, { [`swap${8 * size}`]: swap });
}

/** @param {string} message */
function invalidCharacter(message) {
  return new (require('./internal/web').DOMException)(message, 'InvalidCharacterError');
}

/** @param {string} text */
function btoa(text) {
  if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter('Invalid character');
  return Buffer.from(`${text}`, 'latin1').toString('base64');
}

/** @param {string} text */
function atob(text) {
  if (!/^[A-Za-z0-9+/\s]*=?=?\s*$/.test(text)) throw invalidCharacter('Invalid character');
  return Buffer.from(`${text}`, 'base64').toString('latin1');
}

/** @param {unknown} source */
const isUtf8 = (source) => binding.isUTF8(bytesOf(source) ?? new Uint8Array());

module.exports = { Buffer, atob, btoa, isUtf8, kMaxLength: MAX_LENGTH, INSPECT_MAX_BYTES, constants: { MAX_LENGTH } };
