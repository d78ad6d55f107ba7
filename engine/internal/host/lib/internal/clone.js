'use strict';
// Structured cloning. A value becomes a flat list of primitives and buffers, which the host can carry to another thread.

const binding = require('./binding');

/** The method by which a MessagePort gives itself up and returns its number. */
const DETACH = Symbol('detach');

const ERROR_NAMES = ['EvalError', 'RangeError', 'ReferenceError', 'SyntaxError', 'TypeError', 'URIError'];

/** @param {string} message */
function cloneError(message) {
  return new (require('./web').DOMException)(message, 'DataCloneError');
}

class Writer {
  /** @type {any[]} */
  tokens = [];
  /** @type {Map<object, number>} */
  #numbers = new Map();
  #transfers;

  /** @param {unknown[]} transfers */
  constructor(transfers) {
    this.#transfers = transfers;
  }

  /** @param {any} value */
  write(value) {
    if (typeof value === 'symbol' || typeof value === 'function') throw cloneError(`${String(value)} could not be cloned.`);
    if (typeof value !== 'object' || value === null) {
      this.tokens.push('Primitive', value);
    } else if (this.#numbers.has(value)) {
      this.tokens.push('Again', this.#numbers.get(value));
    } else {
      this.#numbers.set(value, this.#numbers.size);
      this.#writeObject(DETACH in value ? 'Port' : binding.kindOf(value), value);
    }
  }

  /** @param {unknown[]} values */
  #writeAll(values) {
    this.tokens.push(values.length);
    for (const value of values) this.write(value);
  }

  /** @param {any} object @param {string[]} keys */
  #writeProperties(object, keys) {
    this.tokens.push(keys.length);
    for (const key of keys) {
      this.tokens.push(key);
      this.write(object[key]);
    }
  }

  /** @param {string} kind @param {any} value */
  #writeObject(kind, value) {
    const { tokens } = this;
    tokens.push(kind);
    switch (kind) {
      case 'Array':
        tokens.push(value.length);
        return this.#writeProperties(value, Object.keys(value));
      case 'Object':
        return this.#writeProperties(value, Object.keys(value));
      case 'Error':
        tokens.push(ERROR_NAMES.includes(value.name) ? value.name : 'Error');
        return this.#writeProperties(
          value,
          ['stack', 'message', 'cause'].filter((key) => Object.hasOwn(value, key)),
        );
      case 'Map':
        return this.#writeAll([...value].flat());
      case 'Set':
        return this.#writeAll([...value]);
      case 'RegExp':
        return tokens.push(value.source, value.flags);
      case 'Date':
      case 'Number':
      case 'String':
      case 'Boolean':
      case 'BigInt':
        return tokens.push(value.valueOf());
      case 'ArrayBuffer':
        if (value.detached) throw cloneError('An ArrayBuffer is detached and could not be cloned');
        return tokens.push(value.slice());
      case 'SharedArrayBuffer':
        return tokens.push(value);
      case 'TypedArray':
      case 'DataView':
        tokens.push(value[Symbol.toStringTag], value.byteOffset, value.length ?? value.byteLength);
        return this.write(value.buffer);
      case 'Port':
        if (!this.#transfers.includes(value))
          throw cloneError('Object that needs transfer was found in message but not listed in transferList');
        return tokens.push(value[DETACH]());
      default:
        throw cloneError(`${binding.describe(value)} could not be cloned.`);
    }
  }
}

class Reader {
  #tokens;
  #position = 0;
  /** @type {unknown[]} */
  #objects = [];

  /** @param {any[]} tokens */
  constructor(tokens) {
    this.#tokens = tokens;
  }

  #next() {
    return this.#tokens[this.#position++];
  }

  /** @returns {any} */
  read() {
    const kind = this.#next();
    if (kind === 'Primitive') return this.#next();
    if (kind === 'Again') return this.#objects[this.#next()];
    // The object gets its number before its contents are read, since they may refer to it.
    const number = this.#objects.push(undefined) - 1;
    const object = (this.#objects[number] = this.#create(kind));
    if (kind === 'Map') for (let left = this.#next(); left > 0; left -= 2) object.set(this.read(), this.read());
    if (kind === 'Set') for (let left = this.#next(); left > 0; left--) object.add(this.read());
    if (kind === 'Array' || kind === 'Object' || kind === 'Error') {
      for (let left = this.#next(); left > 0; left--) {
        Object.defineProperty(object, this.#next(), {
          value: this.read(),
          enumerable: kind !== 'Error',
          writable: true,
          configurable: true,
        });
      }
    }
    return object;
  }

  /** @param {string} kind @returns {any} */
  #create(kind) {
    switch (kind) {
      case 'Object':
        return {};
      case 'Array':
        return Object.assign([], { length: this.#next() });
      case 'Error':
        return new (Reflect.get(globalThis, this.#next()))();
      case 'Map':
        return new Map();
      case 'Set':
        return new Set();
      case 'RegExp':
        return new RegExp(this.#next(), this.#next());
      case 'Date':
        return new Date(this.#next());
      case 'TypedArray':
      case 'DataView': {
        const [name, offset, length] = [this.#next(), this.#next(), this.#next()];
        return new (Reflect.get(globalThis, name))(this.read(), offset, length);
      }
      case 'Port':
        return new (require('./ports').MessagePort)(this.#next());
      default:
        return Object(this.#next());
    }
  }
}

/**
 * @param {unknown} value
 * @param {any} [transfer] a list of buffers and ports to give up, or options that hold one
 */
function serialize(value, transfer) {
  const transfers = Array.isArray(transfer) ? transfer : [...(transfer?.transfer ?? [])];
  const writer = new Writer(transfers);
  writer.write(value);
  for (const item of transfers) {
    if (binding.kindOf(item) === 'ArrayBuffer') item.transfer(0);
  }
  return writer.tokens;
}

/** @param {any[]} tokens */
const deserialize = (tokens) => new Reader(tokens).read();

/** @param {unknown} value @param {{transfer?: unknown[]}} [options] */
function structuredClone(value, options) {
  return deserialize(serialize(value, options));
}

module.exports = { DETACH, deserialize, serialize, structuredClone };
