'use strict';
// The web platform's events, abort signals and exceptions.

const binding = require('./binding');

/** @type {Record<string, number>} */
const LEGACY_CODES = {
  IndexSizeError: 1,
  InvalidCharacterError: 5,
  NotFoundError: 8,
  NotSupportedError: 9,
  InvalidStateError: 11,
  SyntaxError: 12,
  AbortError: 20,
  TimeoutError: 23,
  DataCloneError: 25,
};

class DOMException extends Error {
  constructor(message = '', name = 'Error') {
    super(message);
    Object.defineProperty(this, 'name', { value: name, configurable: true });
  }

  get code() {
    return LEGACY_CODES[this.name] ?? 0;
  }
}

class Event {
  /** @type {EventTarget | null} */
  target = null;
  /** @type {EventTarget | null} */
  currentTarget = null;
  defaultPrevented = false;
  timeStamp = binding.now();

  /** @param {string} type @param {{bubbles?: boolean, cancelable?: boolean}} [options] */
  constructor(type, options) {
    this.type = `${type}`;
    this.bubbles = Boolean(options?.bubbles);
    this.cancelable = Boolean(options?.cancelable);
  }

  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }

  stopPropagation() {}

  stopImmediatePropagation() {
    stoppedEvents.add(this);
  }
}

/** @type {WeakSet<Event>} */
const stoppedEvents = new WeakSet();

class CustomEvent extends Event {
  /** @param {string} type @param {{bubbles?: boolean, cancelable?: boolean, detail?: unknown}} [options] */
  constructor(type, options) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }
}

class EventTarget {
  /** @type {Map<string, Map<any, {once: boolean}>>} */
  #listeners = new Map();

  /** @param {string} type @param {any} listener @param {{once?: boolean, signal?: AbortSignal}} [options] */
  addEventListener(type, listener, options) {
    if (!listener || options?.signal?.aborted) return;
    const listeners = this.#listeners.get(type) ?? new Map();
    if (!listeners.has(listener)) this.#listeners.set(type, listeners.set(listener, { once: Boolean(options?.once) }));
    options?.signal?.addEventListener('abort', () => this.removeEventListener(type, listener));
  }

  /** @param {string} type @param {any} listener */
  removeEventListener(type, listener) {
    this.#listeners.get(type)?.delete(listener);
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    event.target = event.currentTarget = this;
    const listeners = this.#listeners.get(event.type) ?? new Map();
    for (const [listener, { once }] of Array.from(listeners)) {
      if (stoppedEvents.has(event) || !listeners.has(listener)) continue;
      if (once) listeners.delete(listener);
      try {
        if (typeof listener === 'function') listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        binding.nextTick(() => {
          throw error;
        });
      }
    }
    event.currentTarget = null;
    return !event.defaultPrevented;
  }
}

class AbortSignal extends EventTarget {
  aborted = false;
  /** @type {unknown} */
  reason;
  /** @type {((event: Event) => void) | null} */
  onabort = null;

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  /** @param {number} delay */
  static timeout(delay) {
    const signal = new AbortSignal();
    const expire = () => abort(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    require('../timers').setTimeout(expire, delay).unref();
    return signal;
  }
}

/** @param {AbortSignal} signal @param {unknown} [reason] */
function abort(signal, reason = new DOMException('This operation was aborted', 'AbortError')) {
  if (signal.aborted) return signal;
  signal.aborted = true;
  signal.reason = reason;
  signal.addEventListener('abort', signal.onabort);
  signal.dispatchEvent(new Event('abort'));
  return signal;
}

class AbortController {
  signal = new AbortSignal();

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.signal, reason);
  }
}

module.exports = { AbortController, AbortSignal, CustomEvent, DOMException, Event, EventTarget };
