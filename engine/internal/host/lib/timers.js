'use strict';
// node:timers. The event loop orders the callbacks; these are the objects that programs hold.

const binding = require('./internal/binding');
const { requireType } = require('./internal/errors');

const MAX_DELAY = 2 ** 31 - 1;

/** @type {Map<number, Timeout>} the pending timers that a program has turned into numbers */
const timersByNumber = new Map();
let lastNumber = 0;

/** What timers and immediates share: a place in the event loop, which may keep it alive. */
class Scheduled {
  #ticket = 0;
  #isReferenced = true;

  /** @param {number} ticket the loop's name for the pending callback, or 0 for none */
  _replace(ticket) {
    binding.cancel(this.#ticket);
    this.#ticket = ticket;
    binding.setReferenced(ticket, this.#isReferenced);
  }

  ref() {
    binding.setReferenced(this.#ticket, (this.#isReferenced = true));
    return this;
  }

  unref() {
    binding.setReferenced(this.#ticket, (this.#isReferenced = false));
    return this;
  }

  hasRef() {
    return this.#isReferenced;
  }
}

class Timeout extends Scheduled {
  #number = 0;
  #fire;

  /**
   * @param {Function} callback
   * @param {any} delay
   * @param {unknown[]} values
   * @param {boolean} repeats
   */
  constructor(callback, delay, values, repeats) {
    super();
    requireType(callback, 'function', 'callback');
    this._idleTimeout = delay >= 1 && delay <= MAX_DELAY ? Number(delay) : 1;
    /** @type {Function | null} null once it is cleared */
    this._onTimeout = callback;
    this._repeat = repeats ? this._idleTimeout : null;
    this.#fire = () => {
      if (repeats) this.refresh();
      else timersByNumber.delete(this.#number);
      this._onTimeout?.(...values);
    };
    this.refresh();
  }

  refresh() {
    if (this._onTimeout) this._replace(binding.startTimer(this.#fire, Math.trunc(this._idleTimeout)));
    return this;
  }

  close() {
    this._onTimeout = null;
    this._replace(0);
    timersByNumber.delete(this.#number);
    return this;
  }

  [Symbol.toPrimitive]() {
    this.#number ||= ++lastNumber;
    if (this._onTimeout) timersByNumber.set(this.#number, this);
    return this.#number;
  }
}

class Immediate extends Scheduled {
  /**
   * @param {Function} callback
   * @param {unknown[]} values
   */
  constructor(callback, values) {
    super();
    requireType(callback, 'function', 'callback');
    this._onImmediate = callback;
    this._replace(binding.startImmediate(() => this._onImmediate(...values)));
  }
}

/** @param {Function} callback @param {number} [delay] @param {unknown[]} values */
function setTimeout(callback, delay, ...values) {
  return new Timeout(callback, delay, values, false);
}

/** @param {Function} callback @param {number} [delay] @param {unknown[]} values */
function setInterval(callback, delay, ...values) {
  return new Timeout(callback, delay, values, true);
}

/** @param {Function} callback @param {unknown[]} values */
function setImmediate(callback, ...values) {
  return new Immediate(callback, values);
}

/** @param {unknown} timer a Timeout or its number */
function clearTimeout(timer) {
  (timer instanceof Timeout ? timer : timersByNumber.get(Number(timer)))?.close();
}

/** @param {unknown} timer */
function clearInterval(timer) {
  clearTimeout(timer);
}

/** @param {unknown} immediate */
function clearImmediate(immediate) {
  if (immediate instanceof Immediate) immediate._replace(0);
}

for (const start of [setTimeout, setImmediate]) {
  Object.defineProperty(start, Symbol.for('nodejs.util.promisify.custom'), {
    get: () => Reflect.get(require('./timers/promises'), start.name),
    enumerable: true,
  });
}

const timers = { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval };
module.exports = Object.defineProperty(timers, 'promises', { get: () => require('./timers/promises'), enumerable: true });
