'use strict';
// Deep equality, strict and loose, for assert and util.

const binding = require('./binding');
const { bytesOf } = require('./encoding');

/** @param {unknown} value */
const isObject = (value) => typeof value === 'object' && value !== null;

/** @param {any} a @param {any} b */
// oxlint-disable-next-line eqeqeq -- loose equality is what the caller asks for
const isLooselyEqual = (a, b) => a == b || Object.is(a, b);

/** @param {ArrayLike<unknown>} a @param {ArrayLike<unknown>} b */
function haveSameItems(a, b) {
  return a.length === b.length && Array.prototype.every.call(a, (item, index) => item === b[index]);
}

/** One comparison of two values. */
class Comparison {
  /** @type {Map<object, Set<object>>} the pairs being compared, which count as equal when a cycle meets them again */
  #open = new Map();

  /** @param {boolean} isStrict */
  constructor(isStrict) {
    this.isStrict = isStrict;
  }

  /**
   * @param {any} a
   * @param {any} b
   * @returns {boolean}
   */
  equal(a, b) {
    if (!isObject(a) || !isObject(b))
      return !isObject(a) && !isObject(b) && (this.isStrict ? Object.is(a, b) : isLooselyEqual(a, b));
    if (a === b) return true;
    if (this.isStrict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    if (Object.prototype.toString.call(a) !== Object.prototype.toString.call(b)) return false;
    const partners = this.#open.get(a) ?? new Set();
    if (partners.has(b)) return true;
    this.#open.set(a, partners.add(b));
    const kind = Array.isArray(a) ? 'Array' : binding.kindOf(a);
    const result = this.#contentsEqual(kind, a, b) && this.#propertiesEqual(kind, a, b);
    partners.delete(b);
    return result;
  }

  /** @param {string} kind @param {any} a @param {any} b */
  #contentsEqual(kind, a, b) {
    switch (kind) {
      case 'Array':
        return a.length === b.length;
      case 'TypedArray':
      case 'DataView':
      case 'ArrayBuffer':
      case 'SharedArrayBuffer':
        return kind === 'TypedArray' && !this.isStrict
          ? haveSameItems(a, b)
          : haveSameItems(bytesOf(a) ?? [], bytesOf(b) ?? []);
      case 'RegExp':
        return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
      case 'Error':
        return ['name', 'message', 'cause', 'errors'].every((key) => this.equal(a[key], b[key]));
      case 'Set':
      case 'Map':
        return a.size === b.size && this.#entriesEqual(a, b, kind === 'Map');
      case 'WeakMap':
      case 'WeakSet':
      case 'Promise':
        return false;
      case 'Date':
      case 'Number':
      case 'String':
      case 'Boolean':
      case 'BigInt':
      case 'Symbol':
        return Object.is(a.valueOf(), b.valueOf());
      default:
        return !binding.isLoaded('url') || !(a instanceof require('../url').URL) || a.href === b.href;
    }
  }

  /**
   * Pairs the entries of two maps or sets. Only those whose keys are not shared need a search.
   * @param {any} a
   * @param {any} b
   * @param {boolean} isMap
   */
  #entriesEqual(a, b, isMap) {
    /** @param {unknown} key */
    const isShared = (key) => a.has(key) && b.has(key) && (!isMap || this.equal(a.get(key), b.get(key)));
    const lefts = [...a.keys()].filter((key) => !isShared(key));
    const unshared = new Set(lefts);
    const rights = [...b.keys()].filter((key) => !a.has(key) || unshared.has(key));
    return lefts.every((left) => {
      const index = rights.findIndex(
        (right) => this.equal(left, right) && (!isMap || this.equal(a.get(left), b.get(right))),
      );
      return index !== -1 && rights.splice(index, 1);
    });
  }

  /** @param {string} kind @param {any} a @param {any} b */
  #propertiesEqual(kind, a, b) {
    /** @param {object} object @param {PropertyKey} key */
    const counts = (object, key) =>
      Object.prototype.propertyIsEnumerable.call(object, key) && (this.isStrict || typeof key !== 'symbol');
    /** @param {object} object */
    const keysOf = (object) =>
      (kind === 'TypedArray' ? binding.namedKeys(object) : Reflect.ownKeys(object)).filter((key) => counts(object, key));
    const keys = keysOf(a);
    return keys.length === keysOf(b).length && keys.every((key) => counts(b, key) && this.equal(a[key], b[key]));
  }
}

/** @param {unknown} a @param {unknown} b @param {boolean} isStrict */
const isDeepEqual = (a, b, isStrict) => new Comparison(isStrict).equal(a, b);

module.exports = { isDeepEqual, isLooselyEqual };
