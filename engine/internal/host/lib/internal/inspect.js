'use strict';
// util.inspect: the walk over a value and its properties.

const binding = require('./binding');
const { titleOf, viewOf } = require('./inspect_kinds');
const { arrange } = require('./inspect_layout');
const { colors, displayWidth, escapeText, paint, primitiveText, quote, styles } = require('./inspect_text');

/**
 * @typedef {object} Options
 * @property {boolean} [showHidden]
 * @property {number | null} [depth]
 * @property {boolean} [colors]
 * @property {boolean} [customInspect]
 * @property {boolean} [showProxy]
 * @property {number | null} [maxArrayLength]
 * @property {number | null} [maxStringLength]
 * @property {number} [breakLength]
 * @property {number | boolean} [compact]
 * @property {boolean | ((a: string, b: string) => number)} [sorted]
 * @property {boolean | 'get' | 'set'} [getters]
 * @property {boolean} [numericSeparator]
 * @property {(text: string, style: string) => string} [stylize]
 */

const CUSTOM = Symbol.for('nodejs.util.inspect.custom');
const PLAIN_KEY = /^[a-zA-Z_][a-zA-Z_0-9]*$/;

const defaults = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
};

/** @param {string} text @param {string} style */
function withColor(text, style) {
  const color = styles[style];
  return typeof color === 'function' ? color(text) : paint(text, colors[color]);
}

/** @param {string} text */
const withoutColor = (text) => text;

/** One call of inspect. */
class Inspector {
  /** @param {Options} options */
  constructor(options) {
    const settings = { ...defaults, ...options };
    this.stylize = settings.colors ? withColor : (options.stylize ?? withoutColor);
    /** @type {Required<Options>} */
    this.settings = { ...settings, stylize: this.stylize };
    this.maxDepth = settings.depth === null ? Infinity : settings.depth;
    this.maxItems = Math.max(settings.maxArrayLength === null ? Infinity : settings.maxArrayLength, 0);
    this.indent = 0;
    /** @type {object[]} the objects being shown, outermost first */
    this.path = [];
    /** @type {object[]} the objects that contain themselves, in the order of their numbers */
    this.cycles = [];
    /** The depth of the object that was opened last. */
    this.lastDepth = 0;
  }

  /** @param {string} text */
  indented(text) {
    return this.indent === 0 ? text : text.replaceAll('\n', `\n${' '.repeat(this.indent)}`);
  }

  /**
   * Shows a value that stands inside brackets.
   * @param {unknown} value
   * @param {number} [step]
   */
  child(value, step = 2) {
    this.indent += step;
    try {
      return this.show(value);
    } finally {
      this.indent -= step;
    }
  }

  /**
   * @param {any} value
   * @returns {string}
   */
  show(value) {
    if (Object(value) !== value) return primitiveText(value, this.settings, this.indent);
    let target = value;
    let proxyDepth = 0;
    while (binding.kindOf(target) === 'Proxy') {
      const parts = binding.proxyParts(target);
      if (parts[0] === null) return this.stylize('<Revoked Proxy>', 'special');
      if (this.settings.showProxy) return this.showProxy(target, parts);
      target = parts[0];
      proxyDepth++;
    }
    const custom = this.settings.customInspect && target[CUSTOM];
    if (typeof custom === 'function' && custom !== inspect && target.constructor?.prototype !== target) {
      const depth = this.settings.depth === null ? null : this.maxDepth - this.path.length;
      const shown = custom.call(value, depth, { ...this.settings, depth }, inspect);
      if (shown !== value) return this.indented(typeof shown === 'object' ? this.show(shown) : `${shown}`);
    }
    if (!this.path.includes(target)) {
      if (proxyDepth === 0) return this.showObject(target);
      return this.stylize('Proxy(', 'special').repeat(proxyDepth) + this.showObject(target) + this.stylize(')', 'special').repeat(proxyDepth);
    }
    if (!this.cycles.includes(target)) this.cycles.push(target);
    return this.stylize(`[Circular *${this.cycles.indexOf(target) + 1}]`, 'special');
  }

  /**
   * @param {object} proxy
   * @param {unknown[]} parts
   */
  showProxy(proxy, parts) {
    if (this.path.length > this.maxDepth) return this.stylize('Proxy [Array]', 'special');
    this.path.push(proxy);
    const entries = parts.map((part) => this.child(part));
    const height = this.lastDepth - this.path.length;
    this.path.pop();
    return arrange(entries, { lead: '', open: 'Proxy [', close: ']' }, this.settings, this.indent, height);
  }

  /** @param {any} value */
  showObject(value) {
    const kind = binding.kindOf(value);
    const className = this.classNameOf(value);
    const subject = { value, className, tag: this.tagOf(value, className), keys: this.keysOf(value, kind) };
    const view = viewOf(subject, kind, this);
    const { open = '{', close = '}', list, traits = [], keys = subject.keys } = view;
    let lead = view.lead ?? '';
    if (view.isEmpty && keys.length === 0) {
      return lead ? this.stylize(lead, view.style ?? '') : open + close;
    }
    if (this.path.length > this.maxDepth) {
      if (kind === 'RegExp') return lead;
      const title = titleOf(subject, kind === 'Array' ? kind : subject.tag || 'Object');
      return this.stylize(className === null ? title : `[${title}]`, 'special');
    }

    const depth = (this.lastDepth = this.path.push(value));
    let entries;
    try {
      entries = view.entries?.(this) ?? [];
      for (const trait of traits) entries.push(`[${trait}]: ${this.child(value[trait])}`);
      const properties = keys.map((key) => this.property(value, key, list === undefined));
      entries = this.joinEntries(entries, properties, list !== undefined);
    } finally {
      this.path.pop();
    }
    const frame = { lead, open, close, list };
    if (this.cycles.includes(value)) {
      const mark = this.stylize(`<ref *${this.cycles.indexOf(value) + 1}>`, 'special');
      if (this.settings.compact === true) frame.open = `${mark} ${open}`;
      else frame.lead = lead ? `${mark} ${lead}` : mark;
    }
    return arrange(entries, frame, this.settings, this.indent, this.lastDepth - depth);
  }

  /**
   * @param {string[]} items
   * @param {string[]} properties
   * @param {boolean} isList whether the order of the items has a meaning
   */
  joinEntries(items, properties, isList) {
    const { sorted } = this.settings;
    if (!sorted) return items.concat(properties);
    const order = sorted === true ? undefined : sorted;
    return isList ? items.concat(properties.sort(order)) : items.concat(properties).sort(order);
  }

  /**
   * @param {object} value
   * @returns {string | null}
   */
  classNameOf(value) {
    for (let holder = value; holder !== null; holder = Object.getPrototypeOf(holder)) {
      const owner = Object.getOwnPropertyDescriptor(holder, 'constructor')?.value;
      if (
        typeof owner === 'function' &&
        owner.name !== '' &&
        Object.prototype.isPrototypeOf.call(owner.prototype ?? owner, value)
      ) {
        return String(owner.name);
      }
    }
    const prototype = Object.getPrototypeOf(value);
    if (prototype === null) return null;
    if (this.path.length > this.maxDepth) return 'Object <Complex prototype>';
    return `Object <${this.classNameOf(prototype) ?? inspect(prototype, { ...this.settings, customInspect: false, depth: -1 })}>`;
  }

  /**
   * @param {any} value
   * @param {string | null} className
   */
  tagOf(value, className) {
    const tag = value[Symbol.toStringTag];
    if (typeof tag !== 'string' || tag === className) return '';
    return this.isListed(value, Symbol.toStringTag) ? '' : tag;
  }

  /**
   * @param {object} value
   * @param {PropertyKey} key
   */
  isListed(value, key) {
    return this.settings.showHidden ? Object.hasOwn(value, key) : Object.prototype.propertyIsEnumerable.call(value, key);
  }

  /**
   * @param {object} value
   * @param {string} kind
   */
  keysOf(value, kind) {
    // Asking a namespace about an export that is not yet initialised throws.
    if (kind === 'Namespace' && !this.settings.showHidden) return Object.getOwnPropertyNames(value);
    const keys = kind === 'Array' || kind === 'TypedArray' ? binding.namedKeys(value) : Reflect.ownKeys(value);
    return keys.filter((key) => this.isListed(value, key));
  }

  /**
   * Shows what an own property holds, without running a getter unless the settings ask for it.
   * @param {object} object
   * @param {PropertyKey} key
   * @param {number} step
   */
  slot(object, key, step) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(object, key) ?? {};
    if (!get) return set ? this.stylize('[Setter]', 'special') : this.child(value, step);
    const label = set ? 'Getter/Setter' : 'Getter';
    const { getters } = this.settings;
    if (getters !== true && getters !== (set ? 'set' : 'get')) return this.stylize(`[${label}]`, 'special');
    let text;
    try {
      const result = get.call(object);
      text = this.child(result);
      if (Object(result) === result) return `${this.stylize(`[${label}]`, 'special')} ${text}`;
    } catch (error) {
      text = `<Inspection threw (${this.child(error)})>`;
    }
    return `${this.stylize(`[${label}:`, 'special')} ${text}${this.stylize(']', 'special')}`;
  }

  /**
   * @param {object} object
   * @param {PropertyKey} key
   * @param {boolean} mayHang whether `compact: true` may move a long value to the next line
   */
  property(object, key, mayHang) {
    if (binding.kindOf(object) === 'Namespace' && !isInitialized(object, key)) {
      return `${this.keyText(key, true)}: ${this.stylize('<uninitialized>', 'special')}`;
    }
    const name = this.keyText(key, Object.prototype.propertyIsEnumerable.call(object, key));
    if (!mayHang || this.settings.compact !== true) return `${name}: ${this.slot(object, key, 2)}`;
    const text = this.slot(object, key, 3);
    return `${name}:${displayWidth(text) > this.settings.breakLength ? `\n${' '.repeat(this.indent + 3)}` : ' '}${text}`;
  }

  /**
   * @param {PropertyKey} key
   * @param {boolean} isEnumerable
   */
  keyText(key, isEnumerable) {
    const name = String(key);
    let text;
    if (typeof key === 'symbol') text = this.stylize(escapeText(name, "'"), 'symbol');
    else if (name === '__proto__') text = "['__proto__']";
    else text = PLAIN_KEY.test(name) ? this.stylize(name, 'name') : this.stylize(quote(name), 'string');
    return isEnumerable ? text : `[${text}]`;
  }
}

/**
 * @param {object} namespace
 * @param {PropertyKey} key
 */
function isInitialized(namespace, key) {
  try {
    Reflect.get(namespace, key);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {unknown} value
 * @param {Options | boolean} [options] or, in the older form, showHidden, followed by depth and colors
 * @param {any[]} older
 * @returns {string}
 */
function inspect(value, options, ...older) {
  /** @type {Options} */
  const settings = {};
  if (older[0] !== undefined) settings.depth = older[0];
  if (older[1] !== undefined) settings.colors = older[1];
  return new Inspector(Object.assign(settings, typeof options === 'boolean' ? { showHidden: options } : options)).show(
    value,
  );
}

inspect.custom = CUSTOM;
inspect.colors = colors;
inspect.styles = styles;
Object.defineProperty(inspect, 'defaultOptions', {
  get: () => defaults,
  set(options) {
    Object.assign(defaults, options);
  },
});

module.exports = { Inspector, inspect };
