'use strict';
// A worker's side of its control port: what it is to run, and the error that ends it.

const binding = require('./binding');
const { serialize } = require('./clone');
const { MessagePort } = require('./ports');

const control = new MessagePort(binding.controlPort);

/** @param {string} code */
function evaluate(code) {
  const Module = require('../module');
  const filename = '[worker eval]';
  const module = new Module(filename);
  Object.assign(globalThis, {
    module,
    exports: module.exports,
    require: Module.createRequire(`${binding.cwd()}/${filename}`),
    __filename: filename,
    __dirname: '.',
  });
  require('../vm').runInThisContext(code, filename);
}

function start() {
  const process = require('../process');
  const threads = require('../worker_threads');
  const { code, path, env, argv, workerData, parentPort, environmentData } = control._receive()?.message ?? {};
  Object.assign(threads, { workerData, parentPort });
  for (const [key, value] of environmentData) threads.setEnvironmentData(key, value);
  process.env = env;
  process.argv = [process.execPath, path ?? '[worker eval]', ...argv];
  if (path === undefined) evaluate(code);
  else if (path.startsWith('data:')) binding.runMainModule(path);
  else require('../module').runMain(path);
}

/** @param {unknown} value */
function isCloneable(value) {
  try {
    serialize(value);
    return true;
  } catch {
    return false;
  }
}

/** @param {any} error */
function reportError(error) {
  if (!(error instanceof Error)) {
    control.postMessage({ thrown: isCloneable(error) ? error : require('./inspect').inspect(error) });
    return;
  }
  const kind = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, Error].find(
    (Kind) => error instanceof Kind,
  )?.name;
  const keys = [...Object.getOwnPropertyNames(error), 'name'].filter((key) => isCloneable(Reflect.get(error, key)));
  /** @param {string} key */
  const describe = (key) => ({
    value: Reflect.get(error, key),
    enumerable: Object.prototype.propertyIsEnumerable.call(error, key),
    writable: true,
    configurable: true,
  });
  control.postMessage({ kind, properties: Object.fromEntries(keys.map((key) => [key, describe(key)])) });
}

module.exports = { reportError, start };
