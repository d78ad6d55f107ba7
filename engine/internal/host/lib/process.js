'use strict';
// The process object.

const EventEmitter = require('./events');
const binding = require('./internal/binding');
const { declareUnsupported, outOfRange, requireType, wrongType } = require('./internal/errors');

const NANOSECONDS = 1e9;

/** The stream behind process.stdout or process.stderr. Writes are synchronous. */
class StandardStream extends EventEmitter {
  writable = true;

  /** @param {number} descriptor */
  constructor(descriptor) {
    super();
    this.fd = descriptor;
    const columns = binding.terminalWidth(descriptor);
    if (columns > 0) Object.assign(this, { isTTY: true, columns });
  }

  /**
   * @param {string | Uint8Array} chunk
   * @param {any} [encoding]
   * @param {Function} [callback]
   */
  write(chunk, encoding, callback = encoding) {
    if (typeof chunk !== 'string' && !ArrayBuffer.isView(chunk)) {
      throw wrongType('chunk', 'of type string or an instance of Buffer, TypedArray, or DataView', chunk);
    }
    const isEncoded = typeof chunk === 'string' && typeof encoding === 'string';
    binding.write(this.fd, isEncoded ? require('./buffer').Buffer.from(chunk, encoding) : chunk);
    if (typeof callback === 'function') process.nextTick(callback);
    return true;
  }
}

/**
 * Each value stored in process.env becomes a string.
 * @param {Record<string, string>} variables
 */
function environment(variables) {
  return new Proxy(variables, { set: (target, name, value) => Reflect.set(target, name, `${value}`) });
}

/** @param {[number, number]} [since] */
function hrtime(since = [0, 0]) {
  const elapsed = Math.round(binding.now() * 1e6) - (since[0] * NANOSECONDS + since[1]);
  return [Math.floor(elapsed / NANOSECONDS), elapsed % NANOSECONDS];
}
hrtime.bigint = () => BigInt(Math.round(binding.now() * 1e6));

const memoryUsage = Object.assign(() => binding.memoryUsage(), { rss: () => binding.memoryUsage().rss });

let hasWarned = false;

/**
 * @param {string | Error} warning
 * @param {string | {type?: string, code?: string, detail?: string}} [type]
 * @param {string} [code]
 */
function emitWarning(warning, type, code) {
  const options = typeof type === 'object' ? type : { type, code };
  /** @type {Error & {code?: string}} */
  const error =
    typeof warning === 'string' ? Object.assign(new Error(warning), { name: options.type ?? 'Warning' }) : warning;
  if (options.code !== undefined) error.code = options.code;
  process.nextTick(() => {
    const flag = error.name === 'DeprecationWarning' ? 'deprecation' : 'warnings';
    const lines = [`(node:${process.pid}) ${error.code ? `[${error.code}] ` : ''}${error.name}: ${error.message}`];
    if (options.detail) lines.push(options.detail);
    if (!hasWarned) lines.push(`(Use \`node --trace-${flag} ...\` to show where the warning was created)`);
    hasWarned = true;
    if (process.env.NODE_NO_WARNINGS !== '1') process.stderr.write(`${lines.join('\n')}\n`);
    process.emit('warning', error);
  });
}

const facts = binding.processFacts();

/** @type {any} */
const process = Object.assign(new (class process extends EventEmitter {})(), facts, {
  title: 'gcprof',
  version: `v${facts.versions.node}`,
  release: { name: 'node' },
  execArgv: [],
  env: environment(facts.env),
  stdin: { fd: 0 },
  stdout: new StandardStream(1),
  stderr: new StandardStream(2),
  cwd: binding.cwd,
  chdir: binding.chdir,
  uptime: () => binding.now() / 1000,
  hrtime,
  memoryUsage,
  emitWarning,
  /** @param {number} [status] */
  exit: (status) => require('./internal/exit').exit(status),
  /** @param {string} name */
  getBuiltinModule: (name) => (require('./module').isBuiltin(name) ? binding.requireBuiltin(name) : undefined),
  cpuUsage(since = { user: 0, system: 0 }) {
    const { user, system } = binding.cpuUsage();
    return { user: user - since.user, system: system - since.system };
  },
  /** @param {(...values: unknown[]) => void} callback @param {unknown[]} values */
  nextTick(callback, ...values) {
    requireType(callback, 'function', 'callback');
    binding.nextTick(() => callback(...values));
  },
});
declareUnsupported(process, 'process', ['abort', 'kill']);
declareUnsupported(process.stdin, 'process.stdin', ['on', 'once', 'pipe', 'read', 'resume', 'setEncoding', 'setRawMode']);

/** @type {number | undefined} */
let exitCode;

Object.defineProperties(process, {
  [Symbol.toStringTag]: { value: 'process', writable: true },
  exitCode: {
    enumerable: true,
    get: () => exitCode,
    set(status) {
      if (status === undefined || status === null) {
        exitCode = undefined;
        return;
      }
      const number = typeof status === 'string' && status !== '' && !Number.isNaN(Number(status)) ? Number(status) : status;
      requireType(number, 'number', 'code');
      if (!Number.isInteger(number)) throw outOfRange('code', 'an integer', number);
      exitCode = number;
    },
  },
});

module.exports = process;
