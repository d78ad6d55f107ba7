// The digest of a workload's output: 128 bits that change if any bit of it does, the same on every runtime.
//
// The first 64 bits cover the data alone. The rest also cover the code that the output refers to, which a refactoring
// may change with or without effect: classes, functions, the variables that they capture, and holes in arrays.
'use strict';

const { getSource, readClassState, readContents, readFunctionState } = require('./digest-contents.cjs');
const { UnreadableError, releaseObjects } = require('./digest-inspector.cjs');

/** @typedef {import('./digest-contents.cjs').Contents} Contents */

/** An object waits for its children's hashes on an explicit stack, so depth costs no call stack. */
const MAX_DEPTH = 1_000_000;
/** Each function takes several inspector commands, and one that captures a library leads to all of its functions. */
const MAX_FUNCTION_COUNT = 5_000;
const MAX_PATH_SEGMENTS = 12;
const MAX_SUMMARY_LENGTH = 60;

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

class Hash {
  a = 0x243f6a88;
  b = 0x13198a2e;
  c = 0x299f31d0;
  d = 0x082efa98;

  /**
   * Each step is invertible, so two inputs that differ in one word never collide. No lane depends on a later one,
   * which lets the processor overlap consecutive words.
   * @param {number} value
   */
  addWord(value) {
    let a = Math.imul(this.a ^ value, 0x2c1b3c6d);
    a ^= a >>> 15;
    let b = Math.imul(this.b + a, 0x297a2d39);
    b ^= b >>> 13;
    let c = Math.imul(this.c ^ b, 0x5f356495);
    c ^= c >>> 16;
    let d = Math.imul(this.d + c, 0x6c078965);
    d ^= d >>> 14;
    this.a = a;
    this.b = b;
    this.c = c;
    this.d = d;
  }

  /** @param {string} value */
  addText(value) {
    this.addWord(value.length);
    for (let i = 0; i < value.length; i++) this.addWord(value.charCodeAt(i));
  }

  /** @param {ArrayBufferView} bytes */
  addBytes({ buffer, byteOffset, byteLength }) {
    this.addWord(byteLength);
    if (byteLength === 0) return;
    const view = new DataView(buffer, byteOffset, byteLength);
    let i = 0;
    for (; i + 4 <= byteLength; i += 4) this.addWord(view.getInt32(i, true));
    for (; i < byteLength; i++) this.addWord(view.getUint8(i));
  }

  /** JavaScript cannot tell one NaN from another, and runtimes differ in which they make. @param {number} value */
  addNumber(value) {
    double[0] = value;
    this.addWord(-1);
    this.addWord(Number.isNaN(value) ? 0 : halves[0]);
    this.addWord(Number.isNaN(value) ? 0x7ff80000 : halves[1]);
  }

  /** @param {Hash} inner @param {number} [tag] negative, unlike the length that starts a text */
  addHash(inner, tag = -2) {
    this.addWord(tag);
    this.addWord(inner.a);
    this.addWord(inner.b);
    this.addWord(inner.c);
    this.addWord(inner.d);
  }

  /** Returns 64 bits, in hex. */
  finish() {
    const last = new Hash();
    last.addHash(this);
    for (let i = 0; i < 4; i++) last.addWord(i);
    return [last.c, last.d].map((lane) => (lane >>> 0).toString(16).padStart(8, '0')).join('');
  }
}

/** An object that is being hashed, or has been. */
class Frame {
  data = new Hash();
  /** @type {Hash | undefined} */
  code = undefined;
  /** The hash of the path from the root, by which a cycle refers to it. @type {Hash | undefined} */
  pathHash = undefined;
  /** How many of its items and values have been visited. */
  visitedCount = 0;
  isDone = false;

  /** @param {Contents} contents @param {number} depth */
  constructor(contents, depth) {
    this.contents = contents;
    this.depth = depth;
  }

  /** Returns the code hash, after adding the position of the current child. */
  beginCode() {
    this.code ??= new Hash();
    this.code.addWord(this.visitedCount);
    return this.code;
  }

  /** @param {Frame} child */
  addChild(child) {
    this.data.addHash(child.data);
    if (child.code) this.beginCode().addHash(child.code);
  }
}

/** Describes a value in a few characters, and runs none of its code. @param {unknown} value */
function summarizePrimitive(value) {
  if (typeof value === 'string') return JSON.stringify(value.length > MAX_SUMMARY_LENGTH ? `${value.slice(0, MAX_SUMMARY_LENGTH)}…` : value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'object' && value !== null) return 'an object';
  return Object.is(value, -0) ? '-0' : String(value);
}

/** Returns the path segment for a property. @param {string | symbol} key */
function formatKey(key) {
  return typeof key === 'string' && /^#?[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${summarizePrimitive(key)}]`;
}

/** Returns the path segment for an index into the items and then the values. @param {Contents} contents @param {number} index */
function formatChild({ type, items, keys }, index) {
  if (index >= items.length) return formatKey(keys[index - items.length]);
  if (type === 'Map') return index % 2 === 0 ? `.keys()[${index / 2}]` : `.get(${summarizePrimitive(items[index - 1])})`;
  return type === 'Array' || type === 'Set' || type === 'Iterator' ? `[${index}]` : `.valueOf()${index > 0 ? `[${index}]` : ''}`;
}

/** One traversal of an object graph. */
class Traversal {
  /** @type {Frame[]} */
  stack = [];
  /** @type {Map<object, Frame>} */
  frames = new Map();
  /** Numbers symbols, functions and classes in order of appearance, which tells apart two of one name. @type {Map<unknown, number>} */
  ordinals = new Map();
  /** What the code refers to. It is hashed last, so that it cannot affect the data's hash. @type {{path: string, text: string, read: () => [string | symbol, unknown][]}[]} */
  deferred = [];
  functionCount = 0;
  rootPath = '';
  /** The path and the cause of the first value that could not be read. */
  firstUnreadable = '';
  unreadableCount = 0;

  /** @param {Iterable<unknown>} ancestors */
  constructor(ancestors) {
    this.ancestors = new Map(Array.from(ancestors, (ancestor, index) => [ancestor, index]));
  }

  getPath() {
    const segments = this.stack.slice(1, 1 + MAX_PATH_SEGMENTS).map((frame) => formatChild(frame.contents, frame.visitedCount - 1));
    return this.rootPath + segments.join('') + (this.stack.length > 1 + MAX_PATH_SEGMENTS ? '…' : '');
  }

  /** @param {any} error */
  reportUnreadable(error) {
    if (this.unreadableCount++ > 0) return;
    const cause = error instanceof UnreadableError ? error.message : `cannot be read: ${error?.message}`;
    this.firstUnreadable = `${this.getPath()}${error?.key === undefined ? '' : formatKey(error.key)} ${cause}`.replace(/\s+/g, ' ');
  }

  /** Adds the ordinal of `identity`, and returns whether it is new. @param {Hash} hash @param {unknown} identity */
  addOrdinal(hash, identity) {
    const isNew = !this.ordinals.has(identity);
    if (isNew) this.ordinals.set(identity, this.ordinals.size);
    hash.addWord(this.ordinals.get(identity) ?? 0);
    return isNew;
  }

  /** @param {Frame} frame @param {unknown} value */
  addPrimitive(frame, value) {
    frame.data.addText(typeof value);
    frame.data.addText(String(value));
    if (typeof value !== 'symbol') return;
    if (!value.description) this.reportUnreadable(new UnreadableError('has a symbol without a description, which cannot be matched between processes'));
    const code = frame.beginCode();
    code.addWord(Number(Symbol.keyFor(value) === undefined));
    this.addOrdinal(code, value);
  }

  /** @param {Frame} frame @param {Function} closure */
  addFunction(frame, closure) {
    frame.data.addText('function');
    if (!this.addOrdinal(frame.beginCode(), closure)) return;
    if (++this.functionCount <= MAX_FUNCTION_COUNT) this.deferred.push({ path: this.getPath(), text: getSource(closure), read: () => readFunctionState(closure) });
    else if (this.unreadableCount === 0) this.reportUnreadable(new UnreadableError(`is a function beyond the limit of ${MAX_FUNCTION_COUNT}`));
  }

  /** @param {Frame} frame @param {import('./digest-contents.cjs').ClassInfo} classInfo */
  addClass(frame, classInfo) {
    // Methods are code that a refactoring changes. But an instance with no fields can have state only in what they capture.
    const includesMethods = frame.contents.type === 'Object' && frame.contents.keys.length === 0;
    if (!this.addOrdinal(frame.beginCode(), includesMethods ? classInfo.prototypes : classInfo)) return;
    this.deferred.push({ path: this.getPath(), text: classInfo.name, read: () => readClassState(classInfo, includesMethods) });
  }

  /** @param {Frame} frame @param {Frame} ancestor */
  addCycle(frame, ancestor) {
    let depth = ancestor.depth;
    while (!this.stack[depth].pathHash) depth--;
    for (; depth < ancestor.depth; depth++) {
      const pathHash = new Hash();
      pathHash.addHash(/** @type {Hash} */ (this.stack[depth].pathHash));
      pathHash.addWord(this.stack[depth].visitedCount);
      this.stack[depth + 1].pathHash = pathHash;
    }
    frame.data.addHash(/** @type {Hash} */ (ancestor.pathHash), -3);
  }

  /** @param {Frame} parent @param {object} value */
  addObject(parent, value) {
    const known = this.frames.get(value);
    if (known) return known.isDone ? parent.addChild(known) : this.addCycle(parent, known);
    if (this.ancestors.has(value)) return parent.data.addText(`ancestor ${this.ancestors.get(value)}`);
    let contents;
    try {
      contents = readContents(value);
      if (this.stack.length > MAX_DEPTH) throw new UnreadableError(`is nested more than ${MAX_DEPTH} levels deep`);
    } catch (error) {
      this.reportUnreadable(error);
      return parent.data.addText('unreadable');
    }
    const frame = new Frame(contents, this.stack.length);
    frame.data.addText(contents.type);
    frame.data.addWord(contents.items.length);
    frame.data.addWord(contents.keys.length);
    if (contents.bytes) frame.data.addBytes(contents.bytes);
    if (contents.classInfo) this.addClass(frame, contents.classInfo);
    for (const key of contents.keys) {
      if (typeof key === 'string') frame.data.addText(key);
      else this.addPrimitive(frame, key);
    }
    this.frames.set(value, frame);
    this.stack.push(frame);
  }

  /** Returns a frame with the hashes of `root`. @param {unknown} root @param {string} path */
  hashValue(root, path) {
    const top = new Frame(readContents([root]), 0);
    top.pathHash = new Hash();
    this.rootPath = path;
    const stack = (this.stack = [top]);
    for (let frame = top; frame !== top || top.visitedCount === 0; frame = stack[stack.length - 1]) {
      const { items, values } = frame.contents;
      const index = frame.visitedCount++;
      if (index >= items.length + values.length) {
        frame.isDone = true;
        stack.pop();
        stack[stack.length - 1].addChild(frame);
        continue;
      }
      const value = index < items.length ? items[index] : values[index - items.length];
      if (typeof value === 'number') frame.data.addNumber(value);
      else if (typeof value === 'object' && value !== null) this.addObject(frame, value);
      else if (typeof value === 'function') this.addFunction(frame, value);
      else this.addPrimitive(frame, value);
      if (value === undefined && index < items.length && !(index in items)) frame.beginCode().addText('hole');
    }
    return top;
  }

  /** Adds what the code refers to, which may defer more. @param {Hash} hash */
  addDeferred(hash) {
    for (const { path, text, read } of this.deferred) {
      if (this.unreadableCount > 0) return;
      try {
        this.rootPath = path;
        const entries = read();
        hash.addText(text);
        hash.addWord(entries.length);
        for (const [key, value] of entries) {
          const { data, code } = this.hashValue(value, `${path.split(' → ')[0]} → ${String(key)}`);
          hash.addText(String(key));
          hash.addHash(data);
          hash.addHash(code ?? data);
        }
      } catch (error) {
        this.reportUnreadable(error);
      }
    }
  }
}

/**
 * Hashes all of `root` that can be read. Typed arrays count by type and bytes, numbers by their bits (-0 is not 0),
 * properties in order of name, and Map and Set in their own order. Sharing an object is the same as copying it.
 * @param {unknown} root
 * @param {Iterable<unknown>} [ancestors] objects that hold the root, which are not entered
 * @returns {{digest: string, dataDigest: string, unknown: string}} `unknown` is empty if everything was read
 */
function hashReadable(root, ancestors = []) {
  const traversal = new Traversal(ancestors);
  try {
    const { data, code = new Hash() } = traversal.hashValue(root, 'output(state)');
    code.addHash(data);
    traversal.addDeferred(code);
    const { firstUnreadable, unreadableCount } = traversal;
    let unknown = firstUnreadable + (unreadableCount > 1 ? ` (and ${unreadableCount - 1} more)` : '');
    if (root === undefined) unknown = 'output(state) returned undefined; return the values to compare';
    return { digest: data.finish() + code.finish(), dataDigest: data.finish(), unknown };
  } finally {
    releaseObjects();
  }
}

/**
 * Returns the digest of a workload's output, or else the path of a value that cannot be read, and the cause.
 * @param {unknown} value
 * @returns {{digest: string} | {unknown: string}}
 */
function digestOutput(value) {
  const { digest, unknown } = hashReadable(value);
  return unknown ? { unknown } : { digest };
}

// The others are for compare's trace.js, which finds where two outputs differ.
module.exports = { digestOutput, hashReadable, readContents, formatChild, summarizePrimitive };
