// Makes each call of a function a turn, in a process that is running already. Its scripts cannot be rewritten, so this
// works only where the program looks the function up at each call: as a method, an export, or the callback of a timer.
'use strict';

const { readScopes } = require('./node-internals.cjs');

/** The search pauses the program, so it is bounded. */
const [MAX_OBJECT_COUNT, MAX_CLOSURE_COUNT, MAX_PROPERTY_COUNT] = [50_000, 200, 1000];

/** Returns the timers that are waiting. Node keeps them in a list for each duration. @returns {any[]} */
function listTimers() {
  const lists = /** @type {any} */ (readScopes(clearTimeout).find((scope) => scope.timerListMap)?.timerListMap) ?? {};
  const immediates = /** @type {any} */ (readScopes(clearImmediate).find((scope) => scope.immediateQueue)?.immediateQueue);
  const timers = immediates?.head ? [immediates.head] : [];
  for (const list of Object.values(lists)) {
    for (let timer = list._idleNext; timer && timer !== list; timer = timer._idleNext) timers.push(timer);
  }
  return timers;
}

/** @param {object} holder @param {string} key */
const readOwnValue = (holder, key) => Object.getOwnPropertyDescriptor(holder, key)?.value;

/**
 * Searches breadth first from the timers' callbacks, the modules' exports and the globals. It calls no getter and enters no proxy.
 * @param {string} owner The name of a class or a variable, or ''.
 * @param {string} name
 * @returns {{holder: any, key: string, label: string}[]} The properties that hold such a function.
 */
function findProperties(owner, name) {
  const { isProxy } = require('node:util').types;
  const timers = listTimers();
  const found = timers.filter((timer) => !owner && timer._repeat && timer._onTimeout?.name === name).map((holder) => ({ holder, key: '_onTimeout', label: name }));
  const modules = Object.values(/** @type {any} */ (require('node:module'))._cache).filter(({ id }) => !id.includes('node_modules'));
  /** Each object to search, with the name that it was found under. @type {Map<any, string>} */
  const queue = new Map();
  /** @param {unknown} value @param {string} label */
  function enqueue(value, label) {
    const isSearchable = Object(value) === value && !isProxy(value) && !ArrayBuffer.isView(value) && value !== process;
    if (isSearchable && !queue.has(value) && queue.size < MAX_OBJECT_COUNT) queue.set(value, label);
  }
  for (const timer of timers) for (const value of [timer._onTimeout, timer._onImmediate, ...(timer._timerArgs ?? [])]) enqueue(value, '');
  for (const module of modules) enqueue(module.exports, '');
  for (const key of Object.keys(globalThis)) enqueue(readOwnValue(globalThis, key), key);
  let closureCount = 0;
  for (const [object, label] of queue) {
    if (typeof object === 'function' && Function.prototype.toString.call(object).endsWith('[native code] }')) continue;
    const ownerName = readOwnValue(object, 'constructor')?.name ?? label;
    if (typeof readOwnValue(object, name) === 'function' && (!owner || owner === ownerName || owner === label)) {
      found.push({ holder: object, key: name, label: `${ownerName}.${name}` });
    }
    if (typeof object === 'function' && closureCount++ < MAX_CLOSURE_COUNT) {
      for (const scope of readScopes(object)) for (const key of Object.keys(scope)) enqueue(readOwnValue(scope, key), key);
    }
    if (typeof object === 'function') enqueue(readOwnValue(object, 'prototype'), object.name);
    else if (![Object.prototype, Array.prototype].includes(Object.getPrototypeOf(object))) enqueue(Object.getPrototypeOf(object), label);
    const keys = Array.isArray(object) ? ['0'] : Object.keys(object).slice(0, MAX_PROPERTY_COUNT);
    for (const key of keys) enqueue(readOwnValue(object, key), key);
  }
  return found;
}

/**
 * @param {string} pattern As --turn takes it.
 * @returns {string} Why the function cannot be a turn, or ''.
 */
exports.start = (pattern) => {
  if (pattern.includes(':')) return 'names a file, and in a running process gcprof finds functions only by name, as in step or World.step';
  const [name, owner = ''] = pattern.replace('.prototype.', '.').split('.').reverse();
  const properties = findProperties(owner, name);
  const labels = new Map(properties.map(({ holder, key, label }) => [holder[key], label]));
  if (labels.size === 0) return 'is not a method, an export or the callback of an interval that gcprof can reach, and a running program\'s variables cannot be replaced';
  if (labels.size > 1) return `matches ${labels.size} functions: ${[...labels.values()].join(', ')}`;
  const [turn] = labels.keys();
  /** @type {import('./meter.cjs').Meter} */
  const meter = /** @type {any} */ (globalThis).gcprof;
  const wrapper = meter.wrapTurn(turn);
  const replaced = properties.filter(({ holder, key }) => Reflect.set(holder, key, wrapper));
  meter.cleanups.push(() => replaced.forEach(({ holder, key }) => holder[key] === wrapper && Reflect.set(holder, key, turn)));
  return replaced.length > 0 ? '' : 'is held in a property that cannot be written';
};
