'use strict';
// Errors that nothing catches, and the header above them: file and line, source, caret.

const binding = require('./binding');

/** The line that stands where Node gives its version. */
const SIGNATURE = 'gcprof engine';
const TRACE_HINT = '(Use `node --trace-uncaught ...` to show where the exception was thrown)';

/** @type {WeakMap<object, string>} headers fixed when an error was made; empty if it is in the stack */
const headers = new WeakMap();

/** @type {WeakMap<object, {title: string, stack: string}>} */
const epilogues = new WeakMap();

/**
 * Keeps the header of an error for when it is printed, or writes it into the error's stack now.
 * @param {any} error
 * @param {string} header
 * @param {boolean} inStack
 */
function keepHeader(error, header, inStack) {
  if (Object(error) !== error || headers.has(error) || typeof error.stack !== 'string') return;
  headers.set(error, inStack ? '' : header);
  if (inStack) error.stack = header + error.stack;
}

/**
 * Adds a second stack to an error, to be seen only if the error ends the program.
 * @param {Error} error
 * @param {string} title
 * @param {string} stack
 */
function addEpilogue(error, title, stack) {
  epilogues.set(error, { title, stack });
}

/** @param {any} error */
function appendEpilogue(error) {
  const epilogue = epilogues.get(error);
  if (epilogue === undefined) return;
  const frames = epilogue.stack.split('\n').slice(1);
  error.stack = [error.stack, epilogue.title, ...frames].join('\n');
}

/**
 * @param {any} error
 * @param {string} header
 */
function reportText(error, header) {
  if (Object(error) !== error)
    return `\n${header.replace(/\n$/, '')}${typeof error === 'symbol' ? '' : error}\n${TRACE_HINT}`;
  appendEpilogue(error);
  const text = require('./inspect').inspect(error, { customInspect: false, depth: 5, colors: binding.hasColors(2) });
  return binding.kindOf(error) === 'Error' ? (headers.get(error) ?? header) + text : `\n${header.replace(/\n$/, '')}${text}`;
}

/**
 * Writes the error that ends the program, or hands a worker's to its parent.
 * @param {unknown} error
 * @param {string} header
 */
function print(error, header) {
  if (binding.threadId === 0) binding.write(2, `${reportText(error, header)}\n\n${SIGNATURE}\n`);
  else require('./worker_start').reportError(error);
}

/**
 * Offers an error to the program's listeners, and otherwise ends the program with it.
 * @param {unknown} error
 * @param {string} header of the place where it was thrown
 * @param {boolean} isRejection
 */
function handle(error, header, isRejection) {
  const process = require('../process');
  const origin = isRejection ? 'unhandledRejection' : 'uncaughtException';
  process.emit('uncaughtExceptionMonitor', error, origin);
  if (process.emit('uncaughtException', error, origin)) return;
  let status = 1;
  try {
    status = require('./exit').announceExit(status);
  } catch {
    // The first failure is the one to report.
  }
  print(error, header);
  binding.exit(status);
}

/**
 * @param {any} reason
 * @param {string} header
 * @param {Promise<unknown>} promise
 */
function handleRejection(reason, header, promise) {
  if (require('../process').emit('unhandledRejection', reason, promise)) return;
  if (typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack')) {
    handle(reason, header, true);
    return;
  }
  const error = new Error(
    'This error originated either by throwing inside of an async function without a catch block, or by rejecting a promise ' +
      `which was not handled with .catch(). The promise rejected with the reason "${binding.describe(reason)}".`,
  );
  handle(Object.assign(error, { code: 'ERR_UNHANDLED_REJECTION', name: 'UnhandledPromiseRejection' }), '', true);
}

module.exports = { addEpilogue, handle, handleRejection, keepHeader, print };
