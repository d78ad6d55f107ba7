// Sends every script that this thread loads through gcprof. The hooks keep themselves outermost, so that they see
// the JavaScript that V8 will see, after tsx or any other loader has had its turn.
'use strict';

const Module = /** @type {any} */ (require('node:module'));
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { ask, isOurTypeScript, loadTypeScript, loadsTypeScript, resolveInstead, resolveURLInstead, rewriteModule } = require('./ask.cjs');

function hookRequire() {
  const compile = Module.prototype._compile;
  const rewrite = function gcprof$rewrite(/** @type {string} */ source, /** @type {string} */ location, /** @type {string | undefined} */ format) {
    const typescript = format?.endsWith('typescript') ?? false;
    const answer = location.startsWith(__dirname) ? {} : ask({ location, source, typescript, commonjs: format === 'commonjs-typescript' });
    return [answer.source ?? source, location, typescript ? (answer.module ? 'module' : 'commonjs') : format];
  };
  /** @this {unknown} @param {string} source @param {string} location @param {string} [format] @param {unknown[]} rest */
  Module.prototype._compile = function _compile(source, location, format, ...rest) {
    return compile.call(this, ...rewrite(source, location, format), ...rest);
  };
}

function requireTypeScript() {
  for (const extension of ['.ts', '.cts', '.mts', '.tsx']) {
    Module._extensions[extension] = (/** @type {any} */ module, /** @type {string} */ location) => {
      const compiled = ask({ location, typescript: true, commonjs: module.id !== '.' });
      if (!compiled.module) return module._compile(compiled.source, location, 'commonjs');
      // The main module, which may await at its top level. Only this way of running it sets import.meta.main.
      if (Module.registerHooks) return module._compile(compiled.source, location, 'module');
      return import(pathToFileURL(location).href);
    };
  }
  const resolve = Module._resolveFilename;
  Module._resolveFilename = (/** @type {string} */ specifier, /** @type {any} */ parent, /** @type {unknown[]} */ ...rest) => {
    try {
      return resolve.call(Module, specifier, parent, ...rest);
    } catch (failure) {
      return resolveInstead(specifier, parent?.filename, failure);
    }
  };
}

/**
 * Calls `register` now, and again after each call of the named function of node:module, as later hooks wrap earlier ones.
 * @param {string} name
 * @param {(original: Function) => void} register
 */
function stayOutermost(name, register) {
  const original = Module[name];
  register(original);
  Module[name] = (/** @type {unknown[]} */ ...args) => {
    const result = original(...args);
    register(original);
    return result;
  };
  if (!process.versions.deno) Module.syncBuiltinESMExports();
}

function hookImportInThread() {
  /** @type {{deregister(): void} | undefined} */
  let registered;
  /** @param {string} specifier @param {any} context @param {Function} next */
  const resolve = (specifier, context, next) => {
    try {
      return next(specifier, context);
    } catch (failure) {
      return resolveURLInstead(specifier, context, failure);
    }
  };
  /** @param {string} url @param {any} context @param {Function} next */
  const load = (url, context, next) => {
    if (!isOurTypeScript(url)) return rewriteModule(url, next(url, context));
    return loadTypeScript(url) ?? { format: 'commonjs', source: ask({ location: require('node:url').fileURLToPath(url), typescript: true }).source, shortCircuit: true };
  };
  stayOutermost('registerHooks', (registerHooks) => {
    registered?.deregister();
    registered = registerHooks(loadsTypeScript ? { resolve, load } : { load });
  });
}

/** Node before 22.15 runs hooks only on a thread of their own. */
function hookImportOffThread() {
  let count = 0;
  stayOutermost('register', (register) => register(`${pathToFileURL(path.join(__dirname, 'import-hooks.mjs'))}?${++count}`));
}

hookRequire();
if (loadsTypeScript) requireTypeScript();
if (Module.registerHooks) hookImportInThread();
else if (Module.register) hookImportOffThread();
