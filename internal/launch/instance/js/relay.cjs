// A worker thread that carries the DevTools Protocol between the main thread's inspector and gcprof, a message a line.
// It passes on text, since parsing a large profile here would cost the program memory.
'use strict';

const { connect } = require('node:net');
const { parentPort, workerData } = require('node:worker_threads');
const { getInternalBinding } = require('./node-internals.cjs');

/** @type {{state: Int32Array, link: string, CONNECTED: number, GONE: number}} */
const { state, link, CONNECTED, GONE } = workerData;
const [port, secret] = link.split(':');
const { MainThreadConnection } = getInternalBinding('inspector');

const LAST_COMMAND_ID = 2 ** 31 - 1;
/** How long a program may take to end after its gcprof was killed. */
const ORPHAN_TIMEOUT_MS = 3000;

/** @param {number} value */
function setState(value) {
  Atomics.store(state, 0, value);
  Atomics.notify(state, 0);
}

/** @type {{dispatch(text: string): void, disconnect(): void} | undefined} */
let connection;
const socket = connect({ host: '127.0.0.1', port: Number(port), noDelay: true }, () => {
  connection = new MainThreadConnection(forwardMessage);
  socket.write(secret);
  setState(CONNECTED);
});

/** @param {string} text */
function forwardMessage(text) {
  if (!text.startsWith(`{"id":${LAST_COMMAND_ID},`)) return void socket.write(`${text}\n`);
  disconnect();
  // A gcprof that leaves in order has detached the meter first.
  if (!text.includes('"value":false')) return;
  const target = process.platform === 'win32' ? process.pid : 0; // the process group
  setTimeout(() => process.kill(target, 'SIGKILL'), ORPHAN_TIMEOUT_MS);
  process.kill(target, 'SIGTERM');
}

function disconnect() {
  connection?.disconnect();
  connection = undefined;
  setState(GONE);
}

let unread = '';
socket.setEncoding('utf8').on('data', (text) => {
  const lines = (unread + text).split('\n');
  unread = lines.pop() ?? '';
  for (const line of lines) connection?.dispatch(line);
});

socket.on('error', () => {}); // 'close' follows
socket.on('close', () => {
  if (!connection) return setState(GONE);
  const expression = '(function gcprof$leave(wasDetached) { gcprof.detach(); return wasDetached; })(gcprof.isDetached)';
  connection.dispatch(JSON.stringify({ id: LAST_COMMAND_ID, method: 'Runtime.evaluate', params: { expression } }));
});

// The main thread is about to exit. The listener also keeps this thread alive: Node aborts if it ends while the main one is answering it.
parentPort?.on('message', disconnect);
