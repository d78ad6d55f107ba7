'use strict';
// node:vm. As in Node, a context is a second set of globals and not a security boundary.

const binding = require('./internal/binding');
const { requireType, wrongType } = require('./internal/errors');

/** @typedef {string | {filename?: string, lineOffset?: number, columnOffset?: number, displayErrors?: boolean, timeout?: number}} Options */

/** @type {WeakMap<object, unknown>} the host's context for each sandbox */
const contexts = new WeakMap();

/** @param {Options} [options] */
const settingsOf = (options) => (typeof options === 'string' ? { filename: options } : (options ?? {}));

/** @param {object} sandbox */
function isContext(sandbox) {
  if (Object(sandbox) !== sandbox) throw wrongType('object', 'of type object', sandbox);
  return contexts.has(sandbox);
}

/** A context's own console prints nothing, as in Node. */
function silentConsole() {
  return Object.fromEntries(Object.keys(require('./console')).map((name) => [name, () => {}]));
}

function createContext(sandbox = {}) {
  if (!isContext(sandbox)) contexts.set(sandbox, binding.newContext(sandbox, silentConsole()));
  return sandbox;
}

class Script {
  #compiled;

  /** @param {string} code @param {Options} [options] */
  constructor(code, options) {
    const { filename = 'evalmachine.<anonymous>', lineOffset = 0, columnOffset = 0 } = settingsOf(options);
    this.#compiled = binding.compileScript(`${code}`, filename, lineOffset, columnOffset);
  }

  /** @param {Options} [options] */
  runInThisContext(options) {
    const { displayErrors = true, timeout = 0 } = settingsOf(options);
    return binding.runScript(this.#compiled, undefined, displayErrors, timeout);
  }

  /** @param {object} sandbox @param {Options} [options] */
  runInContext(sandbox, options) {
    if (!isContext(sandbox)) throw wrongType('contextifiedObject', 'an vm.Context', sandbox);
    const { displayErrors = true, timeout = 0 } = settingsOf(options);
    return binding.runScript(this.#compiled, contexts.get(sandbox), displayErrors, timeout);
  }

  /** @param {object} [sandbox] @param {Options} [options] */
  runInNewContext(sandbox, options) {
    return this.runInContext(createContext(sandbox), options);
  }
}

module.exports = {
  Script,
  createContext,
  isContext,
  /** @param {string} code @param {Options} [options] */
  runInThisContext: (code, options) => new Script(code, options).runInThisContext(options),
  /** @param {string} code @param {object} sandbox @param {Options} [options] */
  runInContext: (code, sandbox, options) => new Script(code, options).runInContext(sandbox, options),
  /** @param {string} code @param {object} [sandbox] @param {Options} [options] */
  runInNewContext: (code, sandbox, options) => new Script(code, options).runInNewContext(sandbox, options),
  /** @param {string} code @param {string[]} [parameters] @param {Options} [options] */
  compileFunction(code, parameters = [], options) {
    requireType(code, 'string', 'code');
    return binding.compileFunction(code, settingsOf(options).filename ?? '', parameters);
  },
};
