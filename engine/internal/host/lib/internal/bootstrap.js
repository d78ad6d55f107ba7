'use strict';
// The host's globals. Each loads its module on first use, so that start-up compiles only this file.

const binding = require('./binding');

/**
 * @param {string} name
 * @param {boolean} enumerable
 * @param {() => unknown} load
 */
function defineLazily(name, enumerable, load) {
  /** @param {unknown} value */
  function set(value) {
    Object.defineProperty(globalThis, name, { value, enumerable, writable: true, configurable: true });
    return value;
  }
  Object.defineProperty(globalThis, name, { get: () => set(load()), set, enumerable, configurable: true });
}

/**
 * @param {string} module
 * @param {boolean} enumerable
 * @param {string[]} names
 */
function expose(module, enumerable, names) {
  for (const name of names) defineLazily(name, enumerable, () => require(module)[name]);
}

/** @param {() => void} callback */
function queueMicrotask(callback) {
  if (typeof callback !== 'function') require('./errors').requireType(callback, 'function', 'callback');
  binding.queueMicrotask(callback);
}

Object.defineProperty(globalThis, Symbol.toStringTag, { value: 'global', configurable: true });
Object.assign(globalThis, { global: globalThis, queueMicrotask });
defineLazily('console', false, () => require('../console'));
defineLazily('process', false, () => require('../process'));
defineLazily('crypto', true, () => require('../crypto').webcrypto);
defineLazily('navigator', true, () => ({ hardwareConcurrency: binding.processorCount, language: 'en-US', userAgent: 'gcprof' }));
expose('../timers', true, ['clearImmediate', 'setImmediate', 'clearInterval', 'clearTimeout', 'setInterval', 'setTimeout']);
expose('../perf_hooks', true, ['performance']);
expose('../buffer', true, ['atob', 'btoa']);
expose('../buffer', false, ['Buffer']);
expose('../url', false, ['URL', 'URLSearchParams']);
expose('./clone', true, ['structuredClone']);
expose('./encoding', false, ['TextDecoder', 'TextEncoder']);
expose('./ports', false, ['MessageChannel', 'MessagePort']);
expose('./webassembly', false, ['WebAssembly']);
expose('./web', false, ['AbortController', 'AbortSignal', 'CustomEvent', 'DOMException', 'Event', 'EventTarget']);
