'use strict';
// MessagePort and MessageChannel, over the host's channels.

const EventEmitter = require('../events');
const binding = require('./binding');
const { DETACH, deserialize, serialize } = require('./clone');

class MessagePort extends EventEmitter {
  /** The host's number for this end, or 0 once it is closed or transferred. */
  #number;
  /** The event loop's name for the listening, or 0 before it starts. */
  #ticket = 0;
  #isReferenced = true;
  /** @type {Map<Function, (data: unknown) => void>} the wrappers that give listeners an event, not its data */
  #wrappers = new Map();
  /** @type {Function | null} */
  #onmessage = null;

  /** @param {number} number */
  constructor(number) {
    super();
    this.#number = number;
    binding.adoptPort(number);
    this.on('newListener', (name) => name === 'message' && this.start());
    this.on('removeListener', (name) => name === 'message' && this.#keepAliveIfHeard(0));
  }

  /** @param {number} arriving how many listeners are about to be added */
  #keepAliveIfHeard(arriving) {
    binding.setReferenced(this.#ticket, this.#isReferenced && this.listenerCount('message') + arriving > 0);
  }

  start() {
    if (this.#number !== 0) this.#ticket ||= binding.listen(this.#number, () => this._deliver());
    this.#keepAliveIfHeard(1);
  }

  /** Emits the next message, and reports whether there was one. */
  _deliver() {
    const received = this._receive();
    if (received) this.emit('message', received.message);
    return received !== undefined;
  }

  _receive() {
    const tokens = binding.receive(this.#number);
    if (tokens === null) this.close();
    return tokens ? { message: deserialize(tokens) } : undefined;
  }

  /** @param {unknown} value @param {unknown} [transfer] */
  postMessage(value, transfer) {
    binding.send(this.#number, serialize(value, transfer));
  }

  /** @param {() => void} [callback] */
  close(callback) {
    if (callback) this.once('close', callback);
    if (this.#number === 0) return;
    binding.closePort(this[DETACH]());
    binding.queueTask(() => this.emit('close'));
  }

  [DETACH]() {
    const number = this.#number;
    binding.cancel(this.#ticket);
    binding.releasePort(number);
    this.#number = this.#ticket = 0;
    return number;
  }

  ref() {
    this.#isReferenced = true;
    this.#keepAliveIfHeard(0);
  }

  unref() {
    this.#isReferenced = false;
    this.#keepAliveIfHeard(0);
  }

  /** @param {string} type @param {Function} listener */
  addEventListener(type, listener) {
    const wrapper = (/** @type {unknown} */ data) => listener.call(this, { type, data, target: this });
    this.#wrappers.set(listener, wrapper);
    this.on(type, wrapper);
  }

  /** @param {string} type @param {Function} listener */
  removeEventListener(type, listener) {
    const wrapper = this.#wrappers.get(listener);
    if (wrapper) this.off(type, wrapper);
  }

  get onmessage() {
    return this.#onmessage;
  }

  set onmessage(listener) {
    if (this.#onmessage) this.removeEventListener('message', this.#onmessage);
    this.#onmessage = listener;
    if (listener) this.addEventListener('message', listener);
  }
}

class MessageChannel {
  constructor() {
    const [first, second] = binding.newChannel();
    this.port1 = new MessagePort(first);
    this.port2 = new MessagePort(second);
  }
}

module.exports = { MessageChannel, MessagePort };
