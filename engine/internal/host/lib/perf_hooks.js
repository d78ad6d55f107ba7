'use strict';
// node:perf_hooks: the clock, marks and measures.

const binding = require('./internal/binding');
const { declareUnsupported } = require('./internal/errors');

class PerformanceEntry {
  /**
   * @param {string} name
   * @param {string} entryType
   * @param {number} startTime
   * @param {number} duration
   * @param {unknown} detail
   */
  constructor(name, entryType, startTime, duration, detail) {
    this.name = `${name}`;
    this.entryType = entryType;
    this.startTime = startTime;
    this.duration = duration;
    this.detail = detail ?? null;
  }

  toJSON() {
    return { ...this };
  }
}

class PerformanceMark extends PerformanceEntry {}

class PerformanceMeasure extends PerformanceEntry {}

/** @type {Set<PerformanceObserver>} */
const observers = new Set();

/** Queries over some entries, in order of time. */
class Timeline {
  #read;

  /** @param {() => PerformanceEntry[]} read */
  constructor(read) {
    this.#read = read;
  }

  getEntries() {
    return this.#read().toSorted((a, b) => a.startTime - b.startTime);
  }

  /** @param {string} type */
  getEntriesByType(type) {
    return this.getEntries().filter((entry) => entry.entryType === type);
  }

  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type) {
    return this.getEntries().filter((entry) => entry.name === name && (type === undefined || entry.entryType === type));
  }
}

class PerformanceObserver {
  static supportedEntryTypes = ['mark', 'measure'];

  #callback;
  /** @type {string[]} */
  #types = [];
  /** @type {PerformanceEntry[]} */
  #pending = [];

  /** @param {(list: Timeline, observer: PerformanceObserver) => void} callback */
  constructor(callback) {
    this.#callback = callback;
  }

  /** @param {{type?: string, entryTypes?: string[]}} options */
  observe({ type = '', entryTypes = [...this.#types, type] }) {
    this.#types = entryTypes;
    observers.add(this);
  }

  disconnect() {
    observers.delete(this);
    this.#pending = [];
  }

  takeRecords() {
    return this.#pending.splice(0);
  }

  /** @param {PerformanceEntry} entry */
  _offer(entry) {
    if (!this.#types.includes(entry.entryType) || this.#pending.push(entry) > 1) return;
    binding.startImmediate(() => {
      const records = this.takeRecords();
      if (records.length > 0) this.#callback(new Timeline(() => records), this);
    });
  }
}

/** @type {PerformanceEntry[]} */
let entries = [];

/** @param {PerformanceEntry} entry */
function record(entry) {
  entries.push(entry);
  for (const observer of observers) observer._offer(entry);
  return entry;
}

/** @param {string} type @param {string} [name] */
function forget(type, name) {
  entries = entries.filter((entry) => entry.entryType !== type || (name !== undefined && entry.name !== name));
}

/** @param {string | number | undefined} mark a time, or the name of one */
function timeOf(mark) {
  if (typeof mark !== 'string') return mark;
  const entry = entries.findLast(({ entryType, name }) => entryType === 'mark' && name === mark);
  if (entry) return entry.startTime;
  const { DOMException } = require('./internal/web');
  throw new DOMException(`The "${mark}" performance mark has not been set`, 'SyntaxError');
}

class Performance extends Timeline {
  timeOrigin = binding.timeOrigin;
  now = binding.now;

  /** @param {string} name @param {{startTime?: number, detail?: unknown}} [options] */
  mark(name, options) {
    return record(new PerformanceMark(name, 'mark', options?.startTime ?? binding.now(), 0, options?.detail));
  }

  /**
   * @param {string} name
   * @param {string | {start?: string | number, end?: string | number, duration?: number, detail?: unknown}} [from]
   * @param {string} [to]
   */
  measure(name, from, to) {
    const options = typeof from === 'object' ? from : { start: from };
    const { duration } = options;
    const givenStart = timeOf(options.start);
    const end =
      timeOf(to ?? options.end) ??
      (givenStart !== undefined && duration !== undefined ? givenStart + duration : binding.now());
    const start = givenStart ?? (duration === undefined ? 0 : end - duration);
    return record(new PerformanceMeasure(name, 'measure', start, end - start, options.detail));
  }

  /** @param {string} [name] */
  clearMarks(name) {
    forget('mark', name);
  }

  /** @param {string} [name] */
  clearMeasures(name) {
    forget('measure', name);
  }
}

module.exports = {
  performance: new Performance(() => entries),
  Performance,
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
};
declareUnsupported(Performance.prototype, 'performance', ['eventLoopUtilization', 'timerify']);
declareUnsupported(module.exports, 'perf_hooks', ['createHistogram', 'monitorEventLoopDelay']);
