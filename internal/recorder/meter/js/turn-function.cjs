// Makes each call of a program's own function a turn. The function keeps its source text, name, length and result, and
// the program's jobs keep their order.
'use strict';

const { preventInlining } = require('./trampolines.cjs');

const { apply, construct, defineProperty, getPrototypeOf, setPrototypeOf } = Reflect;
const { then } = Promise.prototype;

/** What internal/rewrite inserts in a script, with the text that it replaces. */
const INSERTION = /\/\*gcprof\$([^*]*)\*\/.*?\/\*\$\*\//g;

/**
 * Makes Function.prototype.toString give the text that the user wrote.
 * @param {WeakMap<object, Function>} originals The function behind each wrapper.
 * @returns {() => void} Undoes it.
 */
function preserveSourceText(originals) {
  const { toString } = Function.prototype;
  const replacement = {
    /** @this {Function} */
    toString() {
      const text = /** @type {string} */ (apply(toString, originals.get(this) ?? this, []));
      return text.includes('/*gcprof$') ? text.replace(INSERTION, (_, removed) => decodeURIComponent(removed)) : text;
    },
  }.toString;
  originals.set(replacement, toString);
  defineProperty(Function.prototype, 'toString', { value: replacement });
  return () => defineProperty(Function.prototype, 'toString', { value: toString });
}

// A reaction marks its promise as handled, so an observer has to report the rejections that the program does not handle.
// Both `then` and `await` read the promise's constructor, which an accessor on an interposed prototype notices.

/** Its private field goes on the object that it is given. */
class Observation extends /** @type {any} */ (
  function returnArgument(/** @type {object} */ promise) {
    return promise;
  }
) {
  /** False until the program subscribes; then true. In between, the promise that repeats its rejection. @type {boolean | Promise<never>} */
  #subscription;
  static isObserving = false;

  /** @param {object} promise */
  constructor(promise) {
    super(promise);
    this.#subscription = false;
  }

  /** @param {any} promise */
  static isTracked = (promise) => #subscription in promise;

  /** @param {any} promise */
  static noteSubscription(promise) {
    if (!(#subscription in promise)) return;
    if (typeof promise.#subscription === 'object') apply(then, promise.#subscription, [undefined, () => {}]);
    promise.#subscription = true;
  }

  /** @param {any} promise @param {unknown} reason */
  static repeatUnhandledRejection(promise, reason) {
    if (promise.#subscription === false) promise.#subscription = Promise.reject(reason);
    return promise.#subscription !== true;
  }
}

/** The interposed prototype for each prototype of promises. @type {WeakMap<object, object>} */
const interposedPrototypes = new WeakMap();

/** @param {any} prototype */
function gcprof$createInterposedPrototype(prototype) {
  const interposed = Object.create(prototype, {
    constructor: {
      get: function gcprof$getConstructor() {
        if (Observation.isObserving) return Promise;
        Observation.noteSubscription(this);
        return prototype.constructor;
      },
    },
  });
  interposedPrototypes.set(prototype, interposed).set(interposed, interposed);
  return interposed;
}

/**
 * Calls `onSettled(id)` before the program's own reactions to a promise.
 * @param {Promise<unknown>} promise
 * @param {(id: number) => void} onSettled
 * @param {number} id
 */
function gcprof$observePromise(promise, onSettled, id) {
  const prototype = /** @type {object} */ (getPrototypeOf(promise));
  const isExtensible = Object.isExtensible(promise);
  if (isExtensible && !Observation.isTracked(promise)) {
    new Observation(promise);
    setPrototypeOf(promise, interposedPrototypes.get(prototype) ?? gcprof$createInterposedPrototype(prototype));
  }
  Observation.isObserving = true;
  then.call(
    promise,
    function gcprof$onFulfilled() {
      setPrototypeOf(promise, prototype);
      onSettled(id);
    },
    function gcprof$onRejected(reason) {
      if (!isExtensible || !Observation.repeatUnhandledRejection(promise, reason)) setPrototypeOf(promise, prototype);
      onSettled(id);
    },
  );
  Observation.isObserving = false;
}

/**
 * The part of the meter that a wrapper uses.
 * @typedef {object} TurnMeter
 * @property {Record<string, any>} info
 * @property {import('./trampolines.cjs').Trampoline} trampoline
 * @property {boolean} hasAsyncTurns
 * @property {string} turnName
 * @property {(() => void)[]} cleanups
 * @property {() => void} beginTurn
 * @property {(beginsNext: boolean) => void} endTurn
 * @property {(isInScope: boolean) => void} setScope
 * @property {(bytes: number) => void} excludeBytes
 * @property {(action: () => unknown) => number} measureBytes
 */

/**
 * @param {TurnMeter} meter
 * @returns {(turn: Function, role?: 'turn' | 'library' | 'scope', name?: string) => Function} Wraps a function, which may have to be given
 *   its name back. A turn in a library gives way to one of the user's. The calls of a scope are no turns; their bytes are added up.
 */
function createTurnWrapper(meter) {
  /** @type {WeakMap<object, Function>} */
  const originals = new WeakMap();
  meter.cleanups.push(preserveSourceText(originals));
  const wordBytes = meter.info.heapNumberSize - 8;
  const unsettled = [0, 1, 2, 3].map(() => new Promise(() => {}));
  const observerBytes = meter.measureBytes(() => gcprof$observePromise(/** @type {Promise<unknown>} */ (unsettled.pop()), () => {}, 0));
  let [depth, openTurnId, lastTurnId, hasUserTurn] = [0, 0, 0, false];

  /** @param {number} id */
  function gcprof$endOpenTurn(id) {
    if (openTurnId !== id) return;
    openTurnId = 0;
    meter.endTurn(false);
  }

  let scopeDepth = 0;
  /** @type {import('./trampolines.cjs').Trampoline} */
  function gcprof$turnScope(callee, receiver, args) {
    if (scopeDepth++ === 0) meter.setScope(true);
    try {
      return apply(callee, receiver, args);
    } finally {
      if (--scopeDepth === 0) meter.setScope(false);
    }
  }

  return function wrapTurn(turn, role = 'turn', name = undefined) {
    const inLibrary = role === 'library';
    if (typeof turn !== 'function') return turn;
    if (name !== undefined) defineProperty(turn, 'name', { value: name });
    if (role === 'turn' || (inLibrary && !hasUserTurn)) meter.turnName = turn.name;
    hasUserTurn ||= role === 'turn';
    // The function is called from a frame that V8 does not inline, so it is optimised, and allocates, as the turn of a workload does.
    const callee = preventInlining(turn);

    /** @this {unknown} @param {unknown[]} args @returns {unknown} */
    function gcprof$turnCall(...args) {
      const argumentBytes = wordBytes * (args.length === 0 ? 4 : 6 + args.length);
      if (new.target) return construct(turn, args, new.target === wrapper ? turn : new.target);
      meter.excludeBytes(argumentBytes);
      if (role === 'scope') return gcprof$turnScope(callee, this, args);
      if (depth > 0 || (inLibrary && hasUserTurn)) return apply(callee, this, args);
      // An asynchronous turn lasts until its promise settles or the next one begins.
      if (openTurnId !== 0) gcprof$endOpenTurn(openTurnId);
      const id = (openTurnId = lastTurnId = (lastTurnId % 1_000_000_000) + 1);
      let isPending = false;
      depth++;
      meter.beginTurn();
      try {
        const result = meter.trampoline(callee, this, args);
        if (result instanceof Promise) {
          isPending = meter.hasAsyncTurns = true;
          gcprof$observePromise(result, gcprof$endOpenTurn, id);
          meter.excludeBytes(observerBytes);
        }
        return result;
      } finally {
        depth--;
        if (!isPending) gcprof$endOpenTurn(id);
      }
    }

    const wrapper = preventInlining(gcprof$turnCall);
    for (const key of Reflect.ownKeys(turn)) {
      if (key !== 'prototype' && key !== 'arguments' && key !== 'caller') defineProperty(gcprof$turnCall, key, /** @type {PropertyDescriptor} */ (Reflect.getOwnPropertyDescriptor(turn, key)));
    }
    gcprof$turnCall.prototype = turn.prototype;
    setPrototypeOf(gcprof$turnCall, getPrototypeOf(turn));
    originals.set(wrapper, turn);
    return wrapper;
  };
}

exports.createTurnWrapper = createTurnWrapper;
