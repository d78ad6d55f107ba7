// Carries gcprof's preload to every worker and child process, whatever environment the program gives them,
// and keeps gcprof's variables out of the environment that the program sees.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const threads = require('node:worker_threads');

const PRELOAD = path.join(__dirname, 'preload.cjs');
/** Has a `node` that restores the preload in NODE_OPTIONS. */
const SHIM_DIRECTORY = path.join(__dirname, '..', 'bin');
const INHERITED_VARIABLES = ['GCPROF_LINK', 'GCPROF_PRELOAD', 'GCPROF_V8_FLAGS', 'GCPROF_REWRITE', 'GCPROF_TYPESCRIPT', 'GCPROF_EFFECTS', 'GCPROF_OVERLAY'];
const HEAP_SIZE_FLAG = /^--[\w-]+-(space|heap)-size=/;
const PERMISSION_FLAG = /(^|\s)--(experimental-)?permission($|\s)/;

/**
 * Returns gcprof's variables, and removes them and the preload from this thread's environment and arguments.
 * @returns {Record<string, string | undefined>}
 */
function takeSettings() {
  const { env, execArgv } = process;
  /** @type {Record<string, string | undefined>} */
  const settings = threads.isMainThread ? {} : (/** @type {any} */ (threads.getEnvironmentData('gcprof')) ?? {});
  for (const name of threads.isMainThread ? [...INHERITED_VARIABLES, 'GCPROF_MAY_BE_WORKLOAD'] : []) {
    settings[name] = env[name];
    delete env[name];
  }
  if (settings.GCPROF_PRELOAD && env.NODE_OPTIONS?.includes(settings.GCPROF_PRELOAD)) {
    const rest = env.NODE_OPTIONS.replace(settings.GCPROF_PRELOAD, '').trim();
    if (rest) env.NODE_OPTIONS = rest;
    else delete env.NODE_OPTIONS;
  }
  if (env.PATH?.includes(SHIM_DIRECTORY)) env.PATH = env.PATH.replace(SHIM_DIRECTORY + path.delimiter, '');
  if (execArgv[1] === PRELOAD) execArgv.splice(0, 2);
  threads.setEnvironmentData('gcprof', settings);
  return settings;
}

/**
 * Node takes NODE_OPTIONS from an --env-file only if the variable is not set, and gcprof has set it.
 * So the process starts again with both, before any of the program has run.
 * @param {Record<string, string | undefined>} settings
 */
function applyEnvFileOptions(settings) {
  if (process.env.NODE_OPTIONS) return;
  let options = '';
  process.execArgv.forEach((flag, index) => {
    const match = /^--env-file(?:-if-exists)?(?:=(.*))?$/s.exec(flag);
    const file = match && (match[1] ?? process.execArgv[index + 1]);
    if (file && fs.existsSync(file)) options = require('node:util').parseEnv(fs.readFileSync(file, 'utf8')).NODE_OPTIONS ?? options;
  });
  if (options) restartProcess(settings, options, []);
}

/**
 * Returns the V8 flags that size the heap and are not among `args`. V8 reads them only as it creates the heap.
 * @param {Record<string, string | undefined>} settings
 * @param {string[]} args
 */
const findMissingHeapFlags = (settings, args) =>
  (settings.GCPROF_V8_FLAGS ?? '').split(' ').filter((flag) => HEAP_SIZE_FLAG.test(flag) && !args.includes(flag));

/**
 * Starts the process again if it lacks such flags. One with an IPC channel would lose that, so its parent adds them.
 * @param {Record<string, string | undefined>} settings
 */
function applyHeapFlags(settings) {
  const flags = findMissingHeapFlags(settings, process.execArgv);
  if (flags.length > 0 && !process.send) restartProcess(settings, process.env.NODE_OPTIONS ?? '', flags);
}

/**
 * Replaces this process with one that has the preload, `nodeOptions` and further `flags`. It does not return.
 * @param {Record<string, string | undefined>} settings
 * @param {string} nodeOptions
 * @param {string[]} flags
 */
function restartProcess(settings, nodeOptions, flags) {
  const env = { ...process.env, ...JSON.parse(JSON.stringify(settings)), NODE_OPTIONS: `${settings.GCPROF_PRELOAD} ${nodeOptions}` };
  const args = [...process.execArgv, ...flags, ...process.argv.slice(1)];
  if (process.execve && process.platform !== 'win32' && !process.env.NODE_CHANNEL_FD && !process.send) process.execve(process.execPath, [process.argv0, ...args], env);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {}); // the child gets them too
  const { status, signal } = require('node:child_process').spawnSync(process.execPath, args, { env, stdio: 'inherit' });
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  process.exit(status ?? 1);
}

/** @param {string} searchPath */
const hasNode = (searchPath) => searchPath.split(path.delimiter).some((directory) => fs.existsSync(path.join(directory, 'node')));

/**
 * @param {Record<string, string | undefined>} settings
 * @param {import('./notices.cjs').Notices} [notices]
 */
function followChildren(settings, notices) {
  /** @param {{file: string, args?: string[], envPairs?: string[]}} options */
  function gcprof$addPreload(options) {
    const variables = new Map((options.envPairs ?? []).map((pair) => [pair.slice(0, pair.indexOf('=', 1)), pair.slice(pair.indexOf('=', 1) + 1)]));
    const [nodeOptions, searchPath, command] = [variables.get('NODE_OPTIONS') ?? '', variables.get('PATH'), options.args?.join(' ') ?? ''];
    if (PERMISSION_FLAG.test(`${command} ${nodeOptions}`)) {
      return notices?.reportUnfollowed(`the child process ${JSON.stringify(command.slice(0, 80))} was not profiled: --permission denies it the inspector`);
    }
    for (const name of INHERITED_VARIABLES) if (settings[name] !== undefined) variables.set(name, settings[name]);
    variables.set('NODE_OPTIONS', `${settings.GCPROF_PRELOAD} ${nodeOptions}`.trim());
    const isNode = options.file === process.execPath || path.basename(options.file) === 'node';
    if (isNode && options.args) options.args = options.args.toSpliced(1, 0, ...findMissingHeapFlags(settings, options.args));
    if (!isNode && searchPath && process.platform !== 'win32' && hasNode(searchPath)) variables.set('PATH', SHIM_DIRECTORY + path.delimiter + searchPath);
    options.envPairs = Array.from(variables, ([name, value]) => `${name}=${value}`);
  }

  const { prototype } = /** @type {any} */ (require('node:child_process').ChildProcess);
  // The test runner and the watcher have no inspector to reach Node's internals with, and start no child synchronously.
  const hasInspector = notices || !process.execArgv.some((flag) => /^--(test|watch(-path.*)?)$/.test(flag));
  for (const holder of hasInspector ? [prototype, require('./node-internals.cjs').getInternalBinding('spawn_sync')] : [prototype]) {
    const { spawn } = holder;
    holder.spawn = function gcprof$forwardSpawn(/** @type {any} */ options) {
      if (typeof options?.file === 'string') gcprof$addPreload(options);
      return spawn.call(this, options);
    };
  }
  const { kill } = prototype;
  prototype.kill = function gcprof$forwardKill(/** @type {NodeJS.Signals | number | undefined} */ signal) {
    if ([undefined, 'SIGTERM', 'SIGKILL', 'SIGINT', 15, 9, 2].includes(signal)) notices?.reportStopping(`${this.pid}/0`);
    return kill.call(this, signal);
  };
}

/**
 * A worker inherits the preload, unless it has an environment or arguments of its own.
 * @param {Record<string, string | undefined>} settings
 * @param {import('./notices.cjs').Notices} notices
 */
function followWorkers(settings, notices) {
  const { Worker } = threads;
  /** @type {typeof Worker} */
  const proxy = new Proxy(Worker, {
    construct: function gcprof$forwardWorker(target, [script, options, ...rest], newTarget) {
      if (Array.isArray(options?.execArgv)) options = { ...options, execArgv: ['--require', PRELOAD, ...options.execArgv] };
      else if (typeof options?.env === 'object' && options.env !== null) {
        options = { ...options, env: { ...options.env, NODE_OPTIONS: `${settings.GCPROF_PRELOAD} ${options.env.NODE_OPTIONS ?? ''}`.trim() } };
      }
      return Reflect.construct(target, [script, options, ...rest], newTarget === proxy ? target : newTarget);
    },
  });
  Object.assign(threads, { Worker: proxy });
  Object.defineProperty(Worker.prototype, 'constructor', { value: proxy });
  const { terminate } = Worker.prototype;
  Worker.prototype.terminate = function gcprof$forwardTerminate() {
    notices.reportStopping(`${process.pid}/${this.threadId}`);
    return terminate.call(this);
  };
}

module.exports = { applyEnvFileOptions, applyHeapFlags, followChildren, followWorkers, takeSettings };
