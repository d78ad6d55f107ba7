'use strict';
// node:worker_threads. A worker is another agent, with its own heap, on its own goroutine.

const EventEmitter = require('./events');
const binding = require('./internal/binding');
const { DETACH } = require('./internal/clone');
const { codedError, wrongType } = require('./internal/errors');
const { MessageChannel, MessagePort } = require('./internal/ports');
const process = require('./process');

const environmentData = new Map();

/** @param {any} location */
function scriptPath(location) {
  if (location?.protocol === 'data:') return location.href;
  if (location?.href !== undefined) return require('./url').fileURLToPath(location);
  if (typeof location !== 'string') throw wrongType('filename', 'of type string or an instance of URL', location);
  if (/^\.{0,2}\//.test(location)) return require('./path').resolve(location);
  const rule =
    "The worker script or module filename must be an absolute path or a relative path starting with './' or '../'.";
  throw codedError(TypeError, 'ERR_WORKER_PATH', `${rule} Received "${location}"`);
}

/**
 * Makes again what a worker threw. An error becomes an ordinary object with an error's prototype, as in Node.
 * @param {{thrown?: unknown, kind?: string, properties?: PropertyDescriptorMap}} report
 */
function thrownBy({ thrown, kind, properties = {} }) {
  if (!kind) return thrown;
  return Object.create(Reflect.get(globalThis, kind).prototype, { ...properties, [Symbol.toStringTag]: { value: 'Error', configurable: true } });
}

class Worker extends EventEmitter {
  /** Carries the worker's start and its uncaught error. */
  #control;
  /** The other end of the worker's parentPort. */
  #messages;
  /** The event loop's name for the wait for the worker's end, or 0 once it has ended. */
  #ticket;

  /**
   * @param {any} location
   * @param {{eval?: boolean, workerData?: unknown, transferList?: unknown[], argv?: unknown[], env?: any}} [options]
   */
  constructor(location, options = {}) {
    super();
    const script = options.eval ? { code: location } : { path: scriptPath(location) };
    const control = new MessageChannel();
    const messages = new MessageChannel();
    this.#control = control.port1;
    this.#messages = messages.port1;
    const env = { ...(typeof options.env === 'object' ? options.env : process.env) };
    const start = {
      ...script,
      env,
      argv: (options.argv ?? []).map(String),
      workerData: options.workerData,
      parentPort: messages.port2,
      environmentData,
    };
    this.#control.postMessage(start, [messages.port2, ...(options.transferList ?? [])]);
    binding.queueTask(() => this.emit('online'));
    this.#messages.on('message', (message) => this.emit('message', message)).unref();
    const { threadId, ticket } = binding.startWorker(control.port2[DETACH](), (status, failure) =>
      this.#finish(status, failure),
    );
    this.threadId = threadId;
    this.#ticket = ticket;
    process.nextTick(() => process.emit('worker', this));
  }

  /** @param {number} status @param {string} [failure] why the engine ended the worker, such as its heap limit */
  #finish(status, failure) {
    while (this.#messages._deliver());
    const report = this.#control._receive();
    this.#messages.close();
    this.#control.close();
    this.threadId = -1;
    this.#ticket = 0;
    if (report) this.emit('error', thrownBy(report.message));
    else if (failure) this.emit('error', new Error(`Worker terminated: ${failure}`));
    this.emit('exit', status);
  }

  /** @param {unknown} value @param {unknown} [transfer] */
  postMessage(value, transfer) {
    this.#messages.postMessage(value, transfer);
  }

  async terminate() {
    if (this.#ticket === 0) return undefined;
    this.ref();
    binding.stopWorker(this.threadId);
    return new Promise((resolve) => this.once('exit', resolve));
  }

  ref() {
    binding.setReferenced(this.#ticket, true);
  }

  unref() {
    binding.setReferenced(this.#ticket, false);
  }
}

module.exports = {
  isMainThread: binding.threadId === 0,
  threadId: binding.threadId,
  /** @type {MessagePort | null} */
  parentPort: null,
  /** @type {unknown} */
  workerData: null,
  MessageChannel,
  MessagePort,
  Worker,
  SHARE_ENV: Symbol.for('nodejs.worker_threads.SHARE_ENV'),
  /** @param {InstanceType<typeof MessagePort>} port */
  receiveMessageOnPort: (port) => port._receive(),
  /** @param {unknown} key */
  getEnvironmentData: (key) => environmentData.get(key),
  /** @param {unknown} key @param {unknown} value */
  setEnvironmentData(key, value) {
    environmentData.set(key, value);
  },
};
