'use strict';
// node:events. EventEmitter is a function, not a class, because older libraries call it on their own objects.

const binding = require('./internal/binding');
const { codedError, requireType } = require('./internal/errors');

/** @typedef {string | symbol} Name */
/** @typedef {((...values: any[]) => unknown) & {listener?: Function}} Listener */

const errorMonitor = Symbol('events.errorMonitor');

/** @this {any} */
function EventEmitter() {
  if (!Object.hasOwn(this, '_events')) {
    this._events = Object.create(null);
    this._eventsCount = 0;
  }
  this._maxListeners ??= undefined;
}

/**
 * The lists are never changed in place, so an emit goes on undisturbed by the listeners that it calls.
 * @param {any} emitter
 * @param {Name} name
 * @returns {Listener[]}
 */
function listenersOf(emitter, name) {
  return emitter._events?.[name] ?? [];
}

/**
 * @param {any} emitter
 * @param {Name} name
 * @param {Listener[]} listeners
 */
function setListeners(emitter, name, listeners) {
  emitter._events ??= Object.create(null);
  if (listeners.length > 0) emitter._events[name] = listeners;
  else delete emitter._events[name];
  emitter._eventsCount = Reflect.ownKeys(emitter._events).length;
}

/** @param {Listener} listener */
const unwrapped = (listener) => listener.listener ?? listener;

/**
 * @param {any} emitter
 * @param {Name} name
 * @param {Listener} listener
 * @param {boolean} goesFirst
 */
function add(emitter, name, listener, goesFirst) {
  requireType(listener, 'function', 'listener');
  if (emitter._events?.newListener) emitter.emit('newListener', name, unwrapped(listener));
  const others = listenersOf(emitter, name);
  setListeners(emitter, name, goesFirst ? [listener, ...others] : [...others, listener]);
  return emitter;
}

/**
 * @param {any} emitter
 * @param {Name} name
 * @param {Listener} listener
 */
function onlyOnce(emitter, name, listener) {
  requireType(listener, 'function', 'listener');
  let isSpent = false;
  /** @param {unknown[]} values */
  function wrapper(...values) {
    if (isSpent) return undefined;
    isSpent = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, values);
  }
  return Object.assign(wrapper, { listener });
}

/**
 * Returns what an 'error' event throws when nobody listens.
 * @param {any} emitter
 * @param {any} error
 */
function unheardError(emitter, error) {
  if (binding.kindOf(error) === 'Error') {
    const emitted = { stack: '' };
    Error.captureStackTrace(emitted, EventEmitter.prototype.emit);
    const owner = emitter.constructor.name === 'EventEmitter' ? '' : ` on ${emitter.constructor.name} instance`;
    require('./internal/uncaught').addEpilogue(error, `Emitted 'error' event${owner} at:`, emitted.stack);
  }
  if (error instanceof Error) return error;
  const shown = require('./internal/inspect').inspect(error);
  return codedError(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${shown})`, { context: error });
}

/** @type {Record<string, (this: any, ...values: any[]) => any>} */
const methods = {
  addListener(name, listener) {
    return add(this, name, listener, false);
  },
  prependListener(name, listener) {
    return add(this, name, listener, true);
  },
  once(name, listener) {
    return this.on(name, onlyOnce(this, name, listener));
  },
  prependOnceListener(name, listener) {
    return this.prependListener(name, onlyOnce(this, name, listener));
  },
  removeListener(name, listener) {
    requireType(listener, 'function', 'listener');
    const listeners = listenersOf(this, name);
    const index = listeners.findLastIndex((other) => other === listener || other.listener === listener);
    if (index === -1) return this;
    setListeners(this, name, listeners.toSpliced(index, 1));
    if (this._events.removeListener) this.emit('removeListener', name, unwrapped(listeners[index]));
    return this;
  },
  removeAllListeners(name) {
    const names =
      name === undefined
        ? [...this.eventNames().filter((/** @type {Name} */ other) => other !== 'removeListener'), 'removeListener']
        : [name];
    for (const each of names) {
      for (const listener of listenersOf(this, each).toReversed()) this.removeListener(each, listener);
    }
    return this;
  },
  emit(name, ...values) {
    if (name === 'error' && this._events?.[errorMonitor]) this.emit(errorMonitor, ...values);
    const listeners = this._events?.[name];
    if (listeners === undefined) {
      if (name === 'error') throw unheardError(this, values[0]);
      return false;
    }
    for (let i = 0; i < listeners.length; i++) listeners[i].apply(this, values);
    return true;
  },
  listeners(name) {
    return listenersOf(this, name).map(unwrapped);
  },
  rawListeners(name) {
    return [...listenersOf(this, name)];
  },
  listenerCount(name, listener) {
    return listenersOf(this, name).filter((other) => !listener || unwrapped(other) === listener).length;
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {});
  },
  setMaxListeners(count) {
    this._maxListeners = count;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
  },
};
Object.assign(EventEmitter.prototype, methods, { on: methods.addListener, off: methods.removeListener });

/**
 * Resolves with the arguments of the next event of a name, or rejects with an earlier 'error'.
 * @param {any} emitter
 * @param {Name} name
 */
async function once(emitter, name) {
  return new Promise((resolve, reject) => {
    /** @param {unknown[]} values */
    function heard(...values) {
      emitter.removeListener('error', failed);
      resolve(values);
    }
    /** @param {unknown} error */
    function failed(error) {
      emitter.removeListener(name, heard);
      reject(error);
    }
    emitter.once(name, heard);
    if (name !== 'error') emitter.once('error', failed);
  });
}

/**
 * Yields the arguments of each event of a name, until an 'error'.
 * @param {any} emitter
 * @param {Name} name
 */
function on(emitter, name) {
  /** @type {(() => unknown[])[]} */
  const pending = [];
  let wake = () => {};
  /** @param {() => unknown[]} outcome */
  function queue(outcome) {
    pending.push(outcome);
    wake();
  }
  /** @param {unknown[]} values */
  const heard = (...values) => queue(() => values);
  /** @param {unknown} error */
  const failed = (error) =>
    queue(() => {
      throw error;
    });
  emitter.on(name, heard).on('error', failed);
  return (async function* () {
    try {
      for (;;) {
        const outcome = pending.shift();
        if (outcome) yield outcome();
        else await new Promise((resolve) => (wake = () => resolve(undefined)));
      }
    } finally {
      emitter.off(name, heard).off('error', failed);
    }
  })();
}

EventEmitter.EventEmitter = EventEmitter;
EventEmitter.defaultMaxListeners = 10;
EventEmitter.errorMonitor = errorMonitor;
EventEmitter.once = once;
EventEmitter.on = on;
EventEmitter.getEventListeners = (/** @type {any} */ emitter, /** @type {Name} */ name) => emitter.listeners(name);

/** @type {typeof import('node:events')} */
module.exports = /** @type {any} */ (EventEmitter);
