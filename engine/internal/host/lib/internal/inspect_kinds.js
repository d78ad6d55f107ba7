'use strict';
// What inspect shows of each kind of object, apart from its ordinary properties.

const binding = require('./binding');
const { plural, primitiveText } = require('./inspect_text');

/** @typedef {InstanceType<typeof import('./inspect').Inspector>} Inspector */

/**
 * @typedef {object} Subject an object, with what is known of its class
 * @property {any} value
 * @property {string | null} className null when it has no prototype
 * @property {string} tag its Symbol.toStringTag, if that adds to the class name
 * @property {PropertyKey[]} keys
 */

/**
 * @typedef {object} View
 * @property {string} [lead] the text before the brackets, which stands alone if they would be empty
 * @property {string} [style] of the lead
 * @property {string} [open]
 * @property {string} [close]
 * @property {any} [list] the array whose elements the entries are
 * @property {boolean} [isEmpty] whether there are no entries but the keys
 * @property {(inspector: Inspector) => string[]} [entries]
 * @property {PropertyKey[]} [keys] in place of the subject's
 * @property {string[]} [traits] inherited properties that are listed in brackets before the keys
 */

/**
 * Returns the name before an object's brackets, such as "Map(2)" or "Vector [tag]".
 * @param {Subject} subject
 * @param {string} kind the name to use when there is no class
 * @param {string} [size]
 */
function titleOf({ className, tag }, kind, size = '') {
  const name = className === null ? `[${kind}${size}: null prototype]` : className + size;
  return tag !== '' && tag !== (className ?? kind) ? `${name} [${tag}]` : name;
}

/**
 * Shows the first items, as many as the settings allow, and counts the rest.
 * @param {Inspector} inspector
 * @param {number} count
 * @param {(index: number) => string} show
 */
function firstItems(inspector, count, show) {
  const shown = Math.min(count, inspector.maxItems);
  const entries = Array.from({ length: shown }, (_, index) => show(index));
  if (shown < count) entries.push(`... ${plural(count - shown, 'more item')}`);
  return entries;
}

/**
 * @param {Inspector} inspector
 * @param {any[]} array
 */
function arrayEntries(inspector, array) {
  const entries = [];
  /** @type {number[] | undefined} listed at the first hole, so that a huge sparse array costs only what it holds */
  let indexes;
  let index = 0;
  while (index < array.length && entries.length < inspector.maxItems) {
    if (Object.hasOwn(array, index)) {
      entries.push(inspector.slot(array, index++, 2));
      continue;
    }
    indexes ??= Object.keys(array).map(Number);
    const hole = index;
    index = indexes.find((other) => other > hole && other < array.length && Number.isInteger(other)) ?? array.length;
    entries.push(inspector.stylize(`<${plural(index - hole, 'empty item')}>`, 'undefined'));
  }
  if (index < array.length) entries.push(`... ${plural(array.length - index, 'more item')}`);
  return entries;
}

/** @param {Subject} subject @returns {View} */
function arrayView(subject) {
  const { value } = subject;
  const isPlain = subject.className === 'Array' && subject.tag === '';
  return {
    open: isPlain ? '[' : `${titleOf(subject, 'Array', `(${value.length})`)} [`,
    close: ']',
    list: value,
    isEmpty: value.length === 0,
    entries: (inspector) => arrayEntries(inspector, value),
  };
}

/** @param {Subject} subject @param {Inspector} inspector @returns {View} */
function typedArrayView(subject, inspector) {
  const { value } = subject;
  const hidden = inspector.settings.showHidden ? ['BYTES_PER_ELEMENT', 'length', 'byteLength', 'byteOffset', 'buffer'] : [];
  /** @param {string} key */
  const hiddenEntry = (key) => {
    const text =
      key === 'buffer'
        ? `ArrayBuffer { [byteLength]: ${inspector.child(value.buffer.byteLength)} }`
        : inspector.child(value[key]);
    return `[${key}]: ${text}`;
  };
  return {
    open: `${titleOf(subject, 'TypedArray', `(${value.length})`)} [`,
    close: ']',
    list: value,
    isEmpty: value.length === 0 && hidden.length === 0,
    entries: () => [
      ...firstItems(inspector, value.length, (index) => inspector.child(value[index])),
      ...hidden.map(hiddenEntry),
    ],
  };
}

/**
 * @param {MapConstructor | SetConstructor} Collection
 * @param {(inspector: Inspector, entry: any[]) => string} show
 * @returns {(subject: Subject) => View}
 */
function collectionView(Collection, show) {
  return (subject) => {
    const size = Reflect.get(Collection.prototype, 'size', subject.value);
    const items = Reflect.apply(Collection.prototype.entries, subject.value, []);
    return {
      open: `${titleOf(subject, Collection.name, `(${size})`)} {`,
      isEmpty: size === 0,
      entries: (inspector) => firstItems(inspector, size, () => show(inspector, items.next().value ?? [])),
    };
  };
}

/** @param {string} kind @returns {(subject: Subject) => View} */
function iteratorView(kind) {
  return ({ value }) => {
    const { isPairs, items } = binding.remainingItems(value);
    return {
      open: `[${kind} ${isPairs ? 'Entries' : 'Iterator'}] {`,
      entries: (inspector) => firstItems(inspector, items.length, (index) => inspector.child(items[index])),
    };
  };
}

/** @param {string} kind @returns {(subject: Subject) => View} */
function weakView(kind) {
  return (subject) => ({
    open: `${titleOf(subject, kind)} {`,
    entries: (inspector) => [inspector.stylize('<items unknown>', 'special')],
  });
}

/** @param {string} kind @returns {(subject: Subject) => View} */
function bufferView(kind) {
  return (subject) => ({
    open: `${titleOf(subject, kind)} {`,
    traits: ['byteLength'],
    entries(inspector) {
      if (subject.value.detached) return [inspector.stylize('(detached)', 'special')];
      return [
        `${inspector.stylize('[Uint8Contents]', 'special')}: <${hexBytes(new Uint8Array(subject.value), inspector.maxItems)}>`,
      ];
    },
  });
}

/**
 * @param {Uint8Array} bytes
 * @param {number} limit
 */
function hexBytes(bytes, limit) {
  const shown = Array.from(bytes.subarray(0, limit), (byte) => byte.toString(16).padStart(2, '0')).join(' ');
  return bytes.length > limit ? `${shown} ... ${plural(bytes.length - limit, 'more byte')}` : shown;
}

/** @param {Subject} subject @returns {View} */
function promiseView(subject) {
  const { state, result } = binding.promiseState(subject.value);
  return {
    open: `${titleOf(subject, 'Promise')} {`,
    entries(inspector) {
      if (state === 'pending') return [inspector.stylize('<pending>', 'special')];
      return [(state === 'rejected' ? `${inspector.stylize('<rejected>', 'special')} ` : '') + inspector.child(result)];
    },
  };
}

/** @param {Subject} subject */
function classLead({ value, className, tag }) {
  let lead = `class ${(Object.hasOwn(value, 'name') && value.name) || '(anonymous)'}`;
  if (className !== 'Function' && className !== null) lead += ` [${className}]`;
  if (tag !== '' && tag !== className) lead += ` [${tag}]`;
  const parent = className === null ? '[null prototype]' : Object.getPrototypeOf(value).name;
  return parent ? `[${lead} extends ${parent}]` : `[${lead}]`;
}

/** @param {Subject} subject @param {string} kind */
function functionLead({ value, className, tag }, kind) {
  const name = value.name === '' ? ' (anonymous)' : `: ${String(value.name)}`;
  let lead = `[${kind}${className === null ? ' (null prototype)' : ''}${name}]`;
  if (className !== kind && className !== null) lead += ` ${className}`;
  return tag !== '' && tag !== className ? `${lead} [${tag}]` : lead;
}

/** @param {Subject} subject @param {Inspector} _ @param {string} kind @returns {View} */
function functionView(subject, _, kind) {
  return { lead: kind === 'Class' ? classLead(subject) : functionLead(subject, kind), style: 'special', isEmpty: true };
}

/**
 * The view of an object that is one piece of text, named only when its class is not the usual one.
 * @param {Subject} subject
 * @param {string} kind
 * @param {string} text
 * @returns {View}
 */
function textView(subject, kind, text) {
  const title = titleOf(subject, kind);
  return { lead: title === kind ? text : `${title} ${text}`, style: kind.toLowerCase(), isEmpty: true };
}

/** @param {Subject} subject @param {Inspector} inspector @param {string} kind @returns {View} */
function boxedView({ value, className, tag, keys }, inspector, kind) {
  const primitive = Reflect.get(globalThis, kind).prototype.valueOf.call(value);
  const text = primitiveText(primitive, { ...inspector.settings, stylize: String }, inspector.indent);
  const owner = className === kind ? '' : ` (${className ?? 'null prototype'})`;
  return {
    lead: `[${kind}${owner}: ${text}]${tag !== '' && tag !== className ? ` [${tag}]` : ''}`,
    style: kind.toLowerCase(),
    isEmpty: true,
    keys: kind === 'String' ? keys.slice(primitive.length) : keys,
  };
}

/** @param {Subject} subject @param {Inspector} inspector @returns {View} */
function errorView(subject, inspector) {
  const { errorKeys, errorText } = require('./inspect_error');
  const text = errorText(subject.value, titleOf(subject, 'Error'), inspector.stylize);
  return {
    lead: inspector.indented(text),
    isEmpty: true,
    keys: errorKeys(subject.value, subject.keys, inspector.settings.showHidden),
  };
}

/** @param {Subject} subject @returns {View} */
function objectView(subject) {
  const isPlain = subject.className === 'Object' && subject.tag === '';
  return { open: isPlain ? '{' : `${titleOf(subject, 'Object')} {`, isEmpty: true };
}

/** @type {Record<string, (subject: Subject, inspector: Inspector, kind: string) => View>} by binding.kindOf */
const VIEWS = {
  Array: arrayView,
  TypedArray: typedArrayView,
  Arguments: () => ({ open: '[Arguments] {', isEmpty: true }),
  Map: collectionView(Map, (inspector, [key, value]) => `${inspector.child(key)} => ${inspector.child(value)}`),
  Set: collectionView(Set, (inspector, [item]) => inspector.child(item)),
  MapIterator: iteratorView('Map'),
  SetIterator: iteratorView('Set'),
  WeakMap: weakView('WeakMap'),
  WeakSet: weakView('WeakSet'),
  ArrayBuffer: bufferView('ArrayBuffer'),
  SharedArrayBuffer: bufferView('SharedArrayBuffer'),
  DataView: (subject) => ({ open: `${titleOf(subject, 'DataView')} {`, traits: ['byteLength', 'byteOffset', 'buffer'] }),
  Promise: promiseView,
  Namespace: (subject) => ({ open: `${titleOf(subject, 'Module')} {` }),
  Class: functionView,
  Function: functionView,
  AsyncFunction: functionView,
  GeneratorFunction: functionView,
  AsyncGeneratorFunction: functionView,
  RegExp(subject, inspector) {
    const literal = inspector.stylize(RegExp.prototype.toString.call(subject.value), 'regexp');
    return { ...textView(subject, 'RegExp', literal), style: undefined };
  },
  Date: (subject) =>
    textView(subject, 'Date', new Date(Date.prototype.getTime.call(subject.value)).toJSON() ?? 'Invalid Date'),
  Error: errorView,
  Number: boxedView,
  String: boxedView,
  Boolean: boxedView,
  BigInt: boxedView,
  Symbol: boxedView,
};

/**
 * @param {Subject} subject
 * @param {string} kind
 * @param {Inspector} inspector
 */
function viewOf(subject, kind, inspector) {
  const view = VIEWS[kind] ?? (subject.value instanceof Error ? errorView : objectView);
  return view(subject, inspector, kind);
}

module.exports = { hexBytes, titleOf, viewOf };
