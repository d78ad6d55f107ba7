'use strict';
// The global console, and the Console class.

const binding = require('./internal/binding');
const { formatValues } = require('./internal/format');

/** @typedef {{write(text: string): unknown, options: import('./internal/inspect').Options}} Output */

/** @param {number} milliseconds */
function durationText(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const clock = new Date(milliseconds).toISOString().slice(11, 23);
  return milliseconds < 3_600_000
    ? `${clock.slice(3).replace(/^0/, '')} (m:ss.mmm)`
    : `${clock.replace(/^0/, '')} (h:mm:ss.mmm)`;
}

/** @param {string} message */
const warn = (message) => require('./process').emitWarning(message);

/**
 * Returns the methods of one console. They are closures, since programs call them without a receiver.
 * @param {Output} out
 * @param {Output} err
 * @param {number} groupWidth
 */
function consoleMethods(out, err, groupWidth) {
  let indent = '';
  const counts = new Map();
  const starts = new Map();

  /** @param {Output} output @param {string} text */
  function writeLine(output, text) {
    output.write(indent === '' ? `${text}\n` : `${indent}${text.replaceAll('\n', `\n${indent}`)}\n`);
  }

  /** @param {Output} output @param {unknown[]} values */
  function print(output, values) {
    writeLine(output, formatValues(output.options, values));
  }

  /** @param {unknown[]} label */
  function openGroup(label) {
    if (label.length > 0) print(out, label);
    indent += ' '.repeat(groupWidth);
  }

  /** @param {string} method @param {string} label @param {unknown[]} values */
  function printElapsed(method, label, values) {
    if (starts.has(label)) print(out, ['%s: %s', label, durationText(binding.now() - starts.get(label)), ...values]);
    else warn(`No such label '${label}' for console.${method}()`);
  }

  /** @type {Record<string, (...values: any[]) => void>} */
  const methods = {
    log: (...values) => print(out, values),
    info: (...values) => print(out, values),
    debug: (...values) => print(out, values),
    warn: (...values) => print(err, values),
    error: (...values) => print(err, values),
    dirxml: (...values) => print(out, values),
    dir(value, options) {
      writeLine(out, require('./internal/inspect').inspect(value, { customInspect: false, ...out.options, ...options }));
    },
    time(label = 'default') {
      if (starts.has(`${label}`)) warn(`Label '${label}' already exists for console.time()`);
      else starts.set(`${label}`, binding.now());
    },
    timeEnd(label = 'default') {
      printElapsed('timeEnd', `${label}`, []);
      starts.delete(`${label}`);
    },
    timeLog: (label = 'default', ...values) => printElapsed('timeLog', `${label}`, values),
    trace(...values) {
      const trace = { name: 'Trace', message: formatValues(err.options, values), stack: '' };
      Error.captureStackTrace(trace, methods.trace);
      writeLine(err, trace.stack);
    },
    assert(holds, ...values) {
      if (holds) return;
      print(
        err,
        typeof values[0] === 'string'
          ? [`Assertion failed: ${values[0]}`, ...values.slice(1)]
          : ['Assertion failed', ...values],
      );
    },
    clear() {},
    count(label = 'default') {
      const count = (counts.get(`${label}`) ?? 0) + 1;
      counts.set(`${label}`, count);
      writeLine(out, `${label}: ${count}`);
    },
    countReset(label = 'default') {
      if (!counts.delete(`${label}`)) warn(`Count for '${label}' does not exist`);
    },
    group: (...label) => openGroup(label),
    groupCollapsed: (...label) => openGroup(label),
    groupEnd() {
      indent = indent.slice(0, indent.length - groupWidth);
    },
    table(data, properties) {
      if (typeof data !== 'object' || data === null) print(out, [data]);
      else writeLine(out, require('./internal/table').tableText(data, properties, out.options));
    },
    profile() {},
    profileEnd() {},
    timeStamp() {},
  };
  return methods;
}

class Console {
  /**
   * @param {any} first the stream for stdout, or options that name it
   * @param {any} [second] the stream for stderr
   */
  constructor(first, second) {
    const settings = typeof first?.write === 'function' ? { stdout: first, stderr: second } : first;
    const options = { colors: settings.colorMode === true, ...settings.inspectOptions };
    /** @param {Output} stream @returns {Output} */
    const output = (stream) => ({ write: (text) => stream.write(text), options });
    Object.assign(
      this,
      consoleMethods(output(settings.stdout), output(settings.stderr ?? settings.stdout), settings.groupIndentation ?? 2),
    );
  }
}

/**
 * A program may replace process.stdout.write to capture what it logs, so once process exists the console goes through it.
 * @param {number} descriptor
 * @param {'stdout' | 'stderr'} name
 * @returns {Output}
 */
function standardOutput(descriptor, name) {
  return {
    write: (text) =>
      binding.isLoaded('process') ? require('./process')[name].write(text) : binding.write(descriptor, text),
    options: { colors: binding.hasColors(descriptor) },
  };
}

module.exports = Object.assign(consoleMethods(standardOutput(1, 'stdout'), standardOutput(2, 'stderr'), 2), { Console });
Object.defineProperty(module.exports, Symbol.toStringTag, { value: 'console', configurable: true });
