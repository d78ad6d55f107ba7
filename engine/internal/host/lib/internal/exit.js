'use strict';
// The end of a program: its 'exit' event, which is emitted once.

const binding = require('./binding');

let isExiting = false;

/**
 * Runs the 'exit' listeners and returns the status, which they may change.
 * @param {number | undefined} status
 */
function announceExit(status) {
  const process = require('../process');
  if (status !== undefined) process.exitCode = status;
  if (!isExiting) {
    isExiting = true;
    process.emit('exit', process.exitCode ?? 0);
  }
  return process.exitCode ?? 0;
}

/** @param {number} [status] */
function exit(status) {
  binding.exit(announceExit(status));
}

module.exports = { announceExit, exit };
