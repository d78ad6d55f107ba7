// Required first by every Node thread of a profiled program, which then waits until gcprof has begun to measure.
'use strict';

const path = require('node:path');
const threads = require('node:worker_threads');

const OLDEST_NODE = 20;
const RELAY_TIMEOUT_MS = 30_000;
/** The states of the relay. */
const [STARTING, CONNECTED, GONE] = [0, 1, 2];
/** Scripts whose only job is to start another program. */
const LAUNCHER = /[\\/](npm|npx|yarn|yarnpkg|pnpm|pnpx|corepack|tsx|cross-env|nodemon|concurrently|npm-run-all|run-[ps])(-cli|-[\d.]+)?(\.[cm]?js)?$|[\\/]tsx[\\/]dist[\\/]cli\.[cm]?js$/;

const script = process.argv[1] ?? '';

function isLauncher() {
  const flags = process.execArgv;
  const runsTestsElsewhere = flags.includes('--test') && !process.env.NODE_TEST_CONTEXT && !flags.some((flag) => flag.endsWith('test-isolation=none'));
  const watches = flags.some((flag) => /^--watch(-path|$)/.test(flag)) && !process.env.WATCH_REPORT_DEPENDENCIES;
  return runsTestsElsewhere || watches || (LAUNCHER.test(script) && /node_modules|[\\/](bin|\.yarn)[\\/]/.test(script));
}

/**
 * The relay's thread carries this process's inspector to gcprof, so that no port opens and Node prints nothing.
 * @param {string} link
 */
function startRelay(link) {
  const state = new Int32Array(new SharedArrayBuffer(4));
  const relay = new threads.Worker(path.join(__dirname, 'relay.cjs'), {
    workerData: { state, link, CONNECTED, GONE },
    env: {},
    execArgv: [],
    stdout: true,
    stderr: true,
    resourceLimits: { maxYoungGenerationSizeMb: 1 },
  });
  relay.unref();
  threads.setEnvironmentData('gcprof relay', state);
  /** With a session still connected, Node would announce that it waits for the debugger. */
  function close() {
    relay.postMessage('close');
    Atomics.wait(state, 0, CONNECTED, RELAY_TIMEOUT_MS);
  }
  return { state, close };
}

function preload() {
  const environment = require('./environment.cjs');
  const settings = environment.takeSettings();
  if (!settings.GCPROF_LINK) return; // started by a program that passed on NODE_OPTIONS but not the rest of its environment
  if (threads.isMainThread) {
    environment.applyEnvFileOptions(settings);
    if (settings.GCPROF_V8_FLAGS) require('node:v8').setFlagsFromString(settings.GCPROF_V8_FLAGS);
    if (!isLauncher()) environment.applyHeapFlags(settings);
  }
  if (threads.isMainThread && isLauncher()) {
    if (settings.GCPROF_EFFECTS) require('./effects.cjs').watchNode(settings);
    return environment.followChildren(settings);
  }
  const relay = threads.isMainThread ? startRelay(settings.GCPROF_LINK) : undefined;
  const relayState = relay?.state ?? /** @type {Int32Array | undefined} */ (threads.getEnvironmentData('gcprof relay'));
  // The thread of module hooks has no parentPort, and is not the program's.
  if (!relayState || (!relay && (relayState[0] !== CONNECTED || !threads.parentPort))) return;

  const { installMeter, watchExit } = require('./install.cjs');
  const meter = installMeter();
  watchExit(meter, relay?.close);
  meter.hold();
  const notices = require('./notices.cjs').installNotices(meter, { id: `${process.pid}/${threads.threadId}`, script: path.basename(script) });
  environment.followChildren(settings, notices);
  environment.followWorkers(settings, notices);
  if (settings.GCPROF_EFFECTS) require('./effects.cjs').watchNode(settings, meter);
  if (settings.GCPROF_REWRITE) require('./hooks.cjs');
  if (settings.GCPROF_MAY_BE_WORKLOAD && relay) require('./exports.cjs').watchForWorkload(meter);
  Atomics.wait(relayState, 0, STARTING, RELAY_TIMEOUT_MS);
  if (relayState[0] !== CONNECTED) meter.detach();
  meter.wait();
}

if (process.versions.deno) {
  process.stderr.write('gcprof: a Deno that another command starts is not profiled; put deno run itself after --\n');
} else if (Number.parseInt(process.versions.node) < OLDEST_NODE) {
  process.stderr.write(`gcprof: Node ${process.versions.node} cannot sample collected objects; use Node ${OLDEST_NODE} or later\n`);
} else if (!('gcprof' in globalThis)) {
  preload();
}
