// Asks gcprof what to run in place of a script, and waits for the answer; see mailbox.go in internal/rewrite.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');

/** On Node, the preload has taken gcprof's variables out of the environment. @type {Record<string, string | undefined>} */
const settings = /** @type {any} */ (require('node:worker_threads').getEnvironmentData('gcprof')) ?? process.env;
const mailbox = settings.GCPROF_REWRITE ?? '';
/** Whether gcprof is the one to load TypeScript. A command such as tsx brings its own way. */
const loadsTypeScript = settings.GCPROF_TYPESCRIPT === '1';

const box = path.join(mailbox, `${process.pid}-${require('node:worker_threads').threadId}`);
const pause = new Int32Array(new SharedArrayBuffer(4));
// The program may mock these.
const { existsSync, readFileSync, renameSync, unlinkSync, writeFileSync } = fs;

/** @typedef {{source?: string, module?: boolean, path?: string, error?: string}} Answer */

/**
 * @param {{location: string, source?: string, typescript?: boolean, commonjs?: boolean, specifier?: string}} question
 * @returns {Answer} Empty once gcprof has gone.
 */
function gcprof$ask(question) {
  if (!existsSync(mailbox)) return {};
  writeFileSync(`${box}.part`, JSON.stringify(question));
  renameSync(`${box}.part`, `${box}.ask`);
  while (!existsSync(`${box}.answer`)) {
    if (!existsSync(mailbox)) return {};
    Atomics.wait(pause, 0, 0, 0.2);
  }
  const answer = JSON.parse(readFileSync(`${box}.answer`, 'utf8'));
  unlinkSync(`${box}.answer`);
  if (answer.error) throw new SyntaxError(answer.error);
  return answer;
}

/** @param {string} url */
const fileOf = (url) => (url.startsWith('file:') ? fileURLToPath(url) : url);

/** Whether a module is TypeScript that the runtime must not be asked to load. @param {string} url */
const isOurTypeScript = (url) => loadsTypeScript && url.startsWith('file:') && /\.([cm]?ts|tsx)$/.test(fileOf(url));

/**
 * Returns the file that TypeScript means by an import which failed to resolve, or throws that failure.
 * @param {string} specifier
 * @param {string | undefined | null} importer A path or a URL.
 * @param {unknown} failure
 */
function resolveInstead(specifier, importer, failure) {
  const found = loadsTypeScript && importer && gcprof$ask({ specifier, location: fileOf(importer) }).path;
  if (!found) throw failure;
  return found;
}

/** @param {string} specifier @param {{parentURL?: string}} context @param {unknown} failure */
const resolveURLInstead = (specifier, { parentURL }, failure) => ({ url: pathToFileURL(resolveInstead(specifier, parentURL, failure)).href, shortCircuit: true });

/** The result of a load hook for TypeScript. CommonJS is left to the loader of require. @param {string} url */
function loadTypeScript(url) {
  const { source, module } = gcprof$ask({ location: fileOf(url), typescript: true });
  return module ? { format: 'module', source, shortCircuit: true } : undefined;
}

/**
 * Rewrites the result of a load hook, if it is an ES module.
 * @param {string} url
 * @param {any} loaded
 */
function gcprof$rewriteModule(url, loaded) {
  const { format, source } = loaded;
  // Deno gives no format.
  const isModule = format === 'module' || format === 'module-typescript' || (!format && 'Deno' in globalThis && !url.endsWith('.json'));
  if (!isModule || !source || !/^(file|https?):/.test(url)) return loaded;
  const typescript = format === 'module-typescript';
  const answer = gcprof$ask({ location: fileOf(url), source: typeof source === 'string' ? source : new TextDecoder().decode(source), typescript });
  return answer.source === undefined ? loaded : { ...loaded, source: answer.source, format: format && 'module' };
}

module.exports = { ask: gcprof$ask, isOurTypeScript, loadTypeScript, loadsTypeScript, resolveInstead, resolveURLInstead, rewriteModule: gcprof$rewriteModule };
