// Counts the off-heap memory that V8's counter leaves out: SharedArrayBuffers and, in newer versions, WebAssembly memory.
'use strict';

const WASM_PAGE_BYTES = 65536;
/** WebAssembly code can grow its memory unseen, so the first few memories are polled. */
const MAX_POLLED_MEMORY_COUNT = 16;

/**
 * @param {() => number} readOffHeapBytes V8's counter.
 * @returns {{bytes: Float64Array, poll: () => void, restore: () => void}} `bytes` has one element, which only grows.
 */
function trackSharedMemory(readOffHeapBytes) {
  const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const global = /** @type {any} */ (globalThis);
  const bytes = new Float64Array(1);
  /** @type {(() => unknown)[]} */
  const undoSteps = [];

  /**
   * Calls `notify(result, receiver)` after each call of a constructor, method or getter.
   * @param {any} holder
   * @param {string} key
   * @param {(result: any, receiver: any) => void} notify
   */
  function observeCalls(holder, key, notify) {
    const descriptor = holder && getOwnPropertyDescriptor(holder, key);
    if (!descriptor) return;
    const slot = descriptor.get ? 'get' : 'value';
    const original = descriptor[slot];
    /** @type {Function} */
    const proxy = new Proxy(original, {
      apply: function gcprof$forwardCall(target, receiver, args) {
        const result = apply(target, receiver, args);
        notify(result, receiver);
        return result;
      },
      construct: function gcprof$forwardConstruct(target, args, newTarget) {
        const result = construct(target, args, newTarget === proxy ? target : newTarget);
        notify(result, undefined);
        return result;
      },
    });
    /** @param {Function} value */
    const assign = (value) => {
      defineProperty(holder, key, { ...descriptor, [slot]: value });
      if (original.prototype) defineProperty(original.prototype, 'constructor', { value });
    };
    assign(proxy);
    undoSteps.push(() => assign(original));
  }

  /** The size of each buffer or memory that has been counted. @type {WeakMap<object, number>} */
  const countedSizes = new WeakMap();
  /** @param {object} owner @param {number} size */
  function gcprof$countGrowth(owner, size) {
    const growth = size - (countedSizes.get(owner) ?? 0);
    if (growth <= 0) return;
    bytes[0] += growth;
    countedSizes.set(owner, size);
  }

  observeCalls(global, 'SharedArrayBuffer', function gcprof$onSharedBuffer(buffer) {
    if (buffer.growable) gcprof$countGrowth(buffer, buffer.byteLength);
    else bytes[0] += buffer.byteLength;
  });
  observeCalls(global.SharedArrayBuffer?.prototype, 'grow', (_, buffer) => gcprof$countGrowth(buffer, buffer.byteLength));

  const { Memory, Instance } = global.WebAssembly ?? {};
  /** @type {WeakRef<{buffer: ArrayBufferLike}>[]} */
  const polledMemories = [];
  /** @type {boolean | undefined} */
  let isCountedByV8;
  /** @param {{buffer: ArrayBufferLike}} memory */
  function gcprof$countMemory(memory) {
    if (isCountedByV8 === undefined) {
      const before = readOffHeapBytes();
      void new Memory({ initial: 1 }).buffer;
      isCountedByV8 = readOffHeapBytes() - before >= WASM_PAGE_BYTES;
      if (isCountedByV8) bytes[0] -= WASM_PAGE_BYTES;
    }
    if (isCountedByV8 && memory.buffer instanceof ArrayBuffer) return;
    if (!countedSizes.has(memory)) {
      countedSizes.set(memory, 0);
      if (polledMemories.length < MAX_POLLED_MEMORY_COUNT) polledMemories.push(new WeakRef(memory));
    }
    gcprof$countGrowth(memory, memory.buffer.byteLength);
  }
  /** @type {WeakSet<object>} */
  const scannedExports = new WeakSet();
  observeCalls(global.WebAssembly, 'Memory', gcprof$countMemory);
  observeCalls(Memory?.prototype, 'grow', (_, memory) => gcprof$countMemory(memory));
  const exportsDescriptor = Instance && getOwnPropertyDescriptor(Instance.prototype, 'exports');
  if (exportsDescriptor) {
    // A plain getter, since programs may read it on every call and a proxy's trap allocates.
    const getExports = exportsDescriptor.get;
    defineProperty(Instance.prototype, 'exports', {
      get: function gcprof$getExports() {
        const exports = getExports.call(this);
        if (!scannedExports.has(exports)) {
          scannedExports.add(exports);
          for (const value of Object.values(exports)) if (value instanceof Memory) gcprof$countMemory(/** @type {any} */ (value));
        }
        return exports;
      },
    });
    undoSteps.push(() => defineProperty(Instance.prototype, 'exports', exportsDescriptor));
  }

  return {
    bytes,
    poll: function gcprof$pollMemories() {
      for (let i = 0; i < polledMemories.length; i++) {
        const memory = polledMemories[i].deref();
        if (memory) gcprof$countGrowth(memory, memory.buffer.byteLength);
      }
    },
    restore: () => undoSteps.reverse().forEach((undo) => undo()),
  };
}

exports.trackSharedMemory = trackSharedMemory;
