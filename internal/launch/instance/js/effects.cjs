// Notes what a program does outside itself, so that gcprof can tell whether it is safe to run again; see effects.go.
// In those later runs, it sends the program's writes to copies of the files.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

const { O_WRONLY, O_RDWR, O_CREAT, O_TRUNC } = fs.constants;
const { appendFileSync, cpSync, existsSync, mkdirSync, statSync } = fs;

const LOOPBACK = /^(localhost|127\.|::1?$|0\.0\.0\.0$)/;
const SHELL_REDIRECTION = />[^&]|\btee\b/;
const DATABASE_ADDON = /sqlite|level|lmdb|rocks|duckdb/i;

/** The indexes of the arguments that name what each function of Node's fs binding changes. @type {Record<string, number[]>} */
const CHANGED_PATHS = {
  writeFileUtf8: [0], mkdir: [0], mkdtemp: [0], unlink: [0], rmdir: [0], rmSync: [0], truncate: [0], chmod: [0], chown: [0], lchown: [0],
  utimes: [0], lutimes: [0], rename: [0, 1], copyFile: [1], link: [1], symlink: [1], cpSyncOverrideFile: [1], cpSyncCopyDir: [1],
};
/** The functions whose first argument names what they read. `open` and `openFileHandle` may do either. */
const READERS = ['open', 'openFileHandle', 'readFileUtf8', 'stat', 'lstat', 'access', 'existsSync', 'readlink', 'realpath', 'copyFile', 'link'];

let isOwnCall = false;

/** Runs gcprof's own use of fs past the hooks. @template T @param {() => T} action */
function gcprof$bypassHooks(action) {
  isOwnCall = true;
  try {
    return action();
  } finally {
    isOwnCall = false;
  }
}

/** Returns a function that adds an effect to the log, once. @param {string} logPath */
function createLogger(logPath) {
  const logged = new Set();
  return function gcprof$logEffect(/** @type {Record<string, unknown>} */ effect) {
    const line = `${JSON.stringify(effect)}\n`;
    if (logged.size > 1000 || logged.has(line)) return;
    logged.add(line);
    try {
      gcprof$bypassHooks(() => appendFileSync(logPath, line));
    } catch {
      // gcprof has gone, or Deno has no permission to write, in which case the program has none either.
    }
  };
}

/**
 * Calls `inspect` with the arguments of each call of a method, which it may change.
 * @param {any} holder
 * @param {string} name
 * @param {(args: any[], receiver: any) => void} inspect
 */
function interceptCalls(holder, name, inspect) {
  const original = holder?.[name];
  if (typeof original !== 'function') return;
  Reflect.set(holder, name, new Proxy(original, {
    apply: function gcprof$forwardEffect(target, receiver, args) {
      if (!isOwnCall) inspect(args, receiver);
      return Reflect.apply(target, receiver, args);
    },
  }));
}

/**
 * @param {string | undefined} overlay The directory of the copies, if writes are redirected.
 * @param {string[]} ownDirectories
 * @param {() => void} onWrite
 */
function interceptFiles(overlay, ownDirectories, onWrite) {
  /** @param {unknown} name @param {boolean} isChanged */
  function gcprof$mapPath(name, isChanged) {
    if ((typeof name !== 'string' && !(name instanceof Uint8Array)) || (!overlay && !isChanged)) return name;
    const real = path.resolve(Buffer.from(/** @type {string} */ (name)).toString());
    if (/^\/(dev|proc)\//.test(real) || ownDirectories.some((directory) => real.startsWith(directory))) return name;
    if (isChanged) onWrite();
    if (!overlay) return name;
    const copy = path.join(overlay, real.replace(/^(\\\\\?\\)?(\w):/, '$2'));
    return gcprof$bypassHooks(function gcprof$prepareCopy() {
      // A directory of the overlay holds only what has changed, so the real one is read where there is one.
      const status = statSync(copy, { throwIfNoEntry: false });
      if (!isChanged) return status && !(status.isDirectory() && existsSync(real)) ? copy : name;
      if (status) return copy;
      if (existsSync(path.dirname(real))) mkdirSync(path.dirname(copy), { recursive: true });
      const original = statSync(real, { throwIfNoEntry: false });
      if (original?.isFile()) cpSync(real, copy, { dereference: true, mode: fs.constants.COPYFILE_FICLONE });
      else if (original?.isDirectory()) mkdirSync(copy);
      return copy;
    });
  }

  const binding = require('./node-internals.cjs').getInternalBinding('fs');
  for (const name of new Set([...READERS, ...Object.keys(CHANGED_PATHS)])) {
    const takesFlags = ['open', 'openFileHandle', 'readFileUtf8'].includes(name);
    if (!overlay && !takesFlags && !CHANGED_PATHS[name]) continue;
    interceptCalls(binding, name, function gcprof$mapArguments(args) {
      if (READERS.includes(name)) args[0] = gcprof$mapPath(args[0], takesFlags && (args[1] & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) !== 0);
      for (const index of CHANGED_PATHS[name] ?? []) args[index] = gcprof$mapPath(args[index], true);
    });
  }
}

/**
 * @param {Record<string, string | undefined>} settings
 * @param {import('./meter.cjs').Meter} [meter] A launcher has none. Its children are the program, and are watched themselves.
 */
function watchNode(settings, meter) {
  const isLauncher = !meter;
  const logPath = settings.GCPROF_EFFECTS ?? '';
  const log = createLogger(logPath);
  let hasWritten = isLauncher;
  interceptFiles(settings.GCPROF_OVERLAY, [path.dirname(logPath), settings.GCPROF_REWRITE ?? logPath], function gcprof$onWrite() {
    if (!hasWritten) log({ write: (hasWritten = true) });
  });
  if (settings.GCPROF_OVERLAY) return;

  const { getInternalBinding } = require('./node-internals.cjs');
  for (const holder of [require('node:child_process').ChildProcess.prototype, getInternalBinding('spawn_sync')]) {
    interceptCalls(holder, 'spawn', function gcprof$onSpawn([{ file, args = [] }]) {
      const isHarmless = isLauncher ? !SHELL_REDIRECTION.test(args.join(' ')) : file === process.execPath || /^(node|esbuild)(\.exe)?$/.test(path.basename(file));
      if (!isHarmless) log({ irreversible: `started ${JSON.stringify(args.join(' ').slice(0, 60))}, whose effects gcprof cannot redirect` });
    });
  }
  if (!meter) return;

  /** @param {unknown} host @param {unknown} port */
  const describeAddress = (host, port) => (!host || LOOPBACK.test(String(host)) ? `port ${port}` : `${host}:${port}`);
  const { Server, Socket } = require('node:net');
  interceptCalls(Socket.prototype, 'connect', function gcprof$onConnect(args) {
    const [target, host] = Array.isArray(args[0]) ? args[0] : args;
    if (typeof target === 'object') log({ connect: target.path ?? describeAddress(target.host, target.port) });
    else log({ connect: Number.isNaN(Number(target)) ? target : describeAddress(typeof host === 'string' && host, target) });
  });
  /** @param {import('node:events').EventEmitter & {address(): any}} server */
  const logListening = (server) =>
    server.prependOnceListener('listening', function gcprof$onListening() {
      const address = server.address();
      log({ listen: typeof address === 'string' ? address : `port ${address?.port}` });
    });
  interceptCalls(Server.prototype, 'listen', (_, server) => logListening(server));
  const datagrams = require('node:dgram').Socket.prototype;
  interceptCalls(datagrams, 'bind', (_, socket) => logListening(socket));
  interceptCalls(datagrams, 'connect', ([port, host]) => log({ connect: describeAddress(typeof host === 'string' && host, port) }));
  interceptCalls(datagrams, 'send', function gcprof$onSend(args) {
    const [port, host] = args.slice(typeof args[2] === 'number' ? 3 : 1);
    if (typeof port === 'number') log({ connect: describeAddress(typeof host === 'string' && host, port) });
  });

  interceptCalls(process, 'dlopen', ([, file]) => DATABASE_ADDON.test(file) && log({ irreversible: `loaded ${path.basename(file)}, whose writes gcprof cannot redirect` }));
  const { moduleLoadList } = /** @type {any} */ (process);
  const { detach } = meter;
  meter.detach = function gcprof$detach() {
    if (moduleLoadList.includes('NativeModule sqlite')) log({ irreversible: 'uses node:sqlite, whose writes gcprof cannot redirect' });
    detach();
  };
}

/** Deno's writes cannot be redirected, so each of them rules out another run. @param {string} logPath */
function watchDeno(logPath) {
  const log = createLogger(logPath);
  const { Deno } = /** @type {any} */ (globalThis);
  /** @param {unknown} file */
  const logWrite = (file) => typeof file !== 'number' && !String(file).includes('gcprof-rewrite-') && log({ write: true, irreversible: 'wrote files, which gcprof cannot redirect on Deno' });
  const writers = ['writeFile', 'writeTextFile', 'appendFile', 'create', 'createWriteStream', 'remove', 'rm', 'unlink', 'rename', 'truncate', 'copyFile', 'cp', 'link', 'symlink'];
  for (const holder of [Deno, fs, fs.promises]) {
    for (const suffix of ['', 'Sync']) {
      for (const name of writers) interceptCalls(holder, name + suffix, ([file]) => logWrite(file));
      interceptCalls(holder, `open${suffix}`, ([file, mode]) => (mode?.write || mode?.append || (typeof mode === 'string' && /[wa+]/.test(mode))) && logWrite(file));
    }
  }
  for (const [holder, name] of [[Deno, 'connect'], [Deno, 'connectTls'], [globalThis, 'fetch'], [Deno.Command?.prototype, 'spawn'], [Deno.Command?.prototype, 'output'], [Deno.Command?.prototype, 'outputSync']]) {
    interceptCalls(holder, name, ([target]) => !String(target).startsWith('file:') && log({ irreversible: `called ${name}, whose effects gcprof cannot redirect` }));
  }
}

exports.watchNode = watchNode;
exports.watchDeno = watchDeno;
