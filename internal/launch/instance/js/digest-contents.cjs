// Lists the state that one object holds, or throws an UnreadableError if any of it is out of reach.
'use strict';

const { inspect, types } = require('node:util');
const inspector = require('./digest-inspector.cjs');

const { UnreadableError } = inspector;

/**
 * @typedef {object} Contents
 * @property {string} type the built-in type, such as Object, Map or Float64Array
 * @property {ClassInfo | undefined} classInfo set for an instance of one of the program's classes
 * @property {ArrayBufferView | undefined} bytes
 * @property {unknown[]} items the elements, a Map's keys and values in turn, or the value of an internal slot
 * @property {(string | symbol)[]} keys of the properties in order of name, and then of the private fields
 * @property {unknown[]} values one for each key
 */

/**
 * @typedef {object} ClassInfo
 * @property {string} name of each of the program's classes in the chain
 * @property {object[]} prototypes of those classes
 * @property {string} builtin the name of the built-in class that they extend
 * @property {boolean} mayHavePrivateFields
 * @property {boolean} usesWeakMapFields
 */

/** @type {never[]} */
const NONE = [];
/** The runtime's own classes keep their state in internals that differ between versions. */
const hostGlobalNames = new Set(Object.getOwnPropertyNames(globalThis));
const PRIVATE_NAME = /(?<!['"`])#[\p{ID_Start}$_]/u;
/** Compilers turn private fields into WeakMaps, and some programs do so themselves. */
const WEAK_MAP_FIELD = /\.get\(this\)|(?:_private(?:Add|Get)|[cC]lass_?[pP]rivate_?[fF]ield)\w*\b[^;]{0,4}\(this\b/;
const TypedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype);

/** @param {Function} closure @returns {string} */
const getSource = (closure) => Function.prototype.toString.call(closure);
/** @param {unknown} value */
const isNativeFunction = (value) => typeof value === 'function' && getSource(value).endsWith('{ [native code] }');
/** Reads a data property, and calls no getter. @param {object} holder @param {string | symbol} key */
const getOwnValue = (holder, key) => Object.getOwnPropertyDescriptor(holder, key)?.value;

/** @type {WeakMap<object, ClassInfo>} */
const classInfoCache = new WeakMap();

/** Returns the name of the built-in or host class that has this prototype, if one does. @param {object} prototype */
function findBuiltinName(prototype) {
  if (prototype === Buffer.prototype) return 'Uint8Array';
  const constructor = getOwnValue(prototype, 'constructor');
  if (typeof constructor !== 'function') {
    // The prototypes of iterators and generators have no constructor.
    return isNativeFunction(getOwnValue(prototype, 'next')) ? String(getOwnValue(prototype, Symbol.toStringTag) ?? 'Iterator') : undefined;
  }
  const name = String(getOwnValue(constructor, 'name'));
  const isBuiltin = isNativeFunction(constructor) || (hostGlobalNames.has(name) && Reflect.get(globalThis, name) === constructor);
  return isBuiltin && getOwnValue(constructor, 'prototype') === prototype ? name : undefined;
}

/** @param {object} firstPrototype @returns {ClassInfo} */
function getClassInfo(firstPrototype) {
  let info = classInfoCache.get(firstPrototype);
  if (info) return info;
  info = { name: '', prototypes: [], builtin: 'Object', mayHavePrivateFields: false, usesWeakMapFields: false };
  const names = [];
  for (let prototype = firstPrototype; prototype !== null; prototype = Object.getPrototypeOf(prototype)) {
    const builtin = types.isProxy(prototype) ? 'Proxy' : findBuiltinName(prototype);
    if (builtin !== undefined) {
      info.builtin = builtin;
      break;
    }
    const constructor = getOwnValue(prototype, 'constructor');
    const source = typeof constructor === 'function' ? getSource(constructor) : '';
    names.push((source && getOwnValue(constructor, 'name')) || '(anonymous)');
    info.prototypes.push(prototype);
    info.mayHavePrivateFields ||= source.startsWith('class') && PRIVATE_NAME.test(source);
    info.usesWeakMapFields ||= listOwnValues(prototype).some(([, member]) => typeof member === 'function' && WEAK_MAP_FIELD.test(getSource(member)));
  }
  info.name = names.join(' extends ');
  classInfoCache.set(firstPrototype, info);
  return info;
}

/** Lists an object's own values, with the getter in place of an accessor's. @param {object} holder @returns {[string | symbol, unknown][]} */
function listOwnValues(holder) {
  return sortKeys(Reflect.ownKeys(holder)).map((key) => {
    const descriptor = Object.getOwnPropertyDescriptor(holder, key);
    return [key, descriptor?.get ?? descriptor?.value];
  });
}

/** Reflect.ownKeys lists symbols last. @param {(string | symbol)[]} keys */
function sortKeys(keys) {
  if (typeof keys.at(-1) !== 'symbol') return keys.sort();
  const getSortKey = (/** @type {string | symbol} */ key) => (typeof key === 'symbol' ? `1${key.description}` : `0${key}`);
  return keys.sort((a, b) => Number(getSortKey(a) > getSortKey(b)) - Number(getSortKey(a) < getSortKey(b)));
}

/** Beyond this length, making a string of every index costs more than asking util.inspect. */
const SHORT_LIST_LENGTH = 32;
const KEYS_ONLY = { maxArrayLength: 0, depth: 0, showHidden: true, customInspect: false, breakLength: Infinity };
/** @param {object} list */
const countShownProperties = (list) => inspect(list, KEYS_ONLY).split(':').length;
const SHOWN_FOR_ARRAY = countShownProperties([0]);
const SHOWN_FOR_TYPED_ARRAY = countShownProperties(new Uint8Array(1));

/** @param {any} list an array or a typed array */
function mayHaveNamedProperties(list) {
  if (Array.isArray(list)) return countShownProperties(list) !== SHOWN_FOR_ARRAY;
  // Deno's inspect fails on the hidden properties of a typed array.
  return process.versions.deno ? inspector.countNamedProperties(list) > 0 : countShownProperties(list) !== SHOWN_FOR_TYPED_ARRAY;
}

/** Returns the own keys of an array or a typed array other than indexes and length. @param {any} list */
function listNamedKeys(list) {
  if (list.length > SHORT_LIST_LENGTH && !mayHaveNamedProperties(list)) return NONE;
  const keys = Reflect.ownKeys(list);
  return Array.isArray(list) ? keys.slice(keys.lastIndexOf('length') + 1) : keys.slice(list.length);
}

/** @param {{prototype: object}} type @param {string} name @param {unknown} receiver @returns {any} */
const readSlot = (type, name, receiver) => Reflect.get(type.prototype, name, receiver);

/**
 * The built-in types other than arrays that can be read in full. The intrinsic methods
 * work on another realm's objects too, and bypass a subclass's overrides.
 * @type {[type: string, test: (value: any) => boolean, read: (value: any) => unknown[]][]}
 */
const READABLE_TYPES = [
  ['Map', types.isMap, (map) => Array.from(Map.prototype.entries.call(map)).flat()],
  ['Set', types.isSet, (set) => Array.from(Set.prototype.values.call(set))],
  ['Date', types.isDate, (date) => [Date.prototype.getTime.call(date)]],
  ['RegExp', types.isRegExp, (pattern) => [readSlot(RegExp, 'source', pattern), readSlot(RegExp, 'flags', pattern)]],
  ['Error', types.isNativeError, (error) => [getClassInfo(Object.getPrototypeOf(error)).builtin]],
  ['Number', types.isNumberObject, (box) => [Number.prototype.valueOf.call(box)]],
  ['String', types.isStringObject, (box) => [String.prototype.valueOf.call(box)]],
  ['Boolean', types.isBooleanObject, (box) => [Boolean.prototype.valueOf.call(box)]],
  ['BigInt', types.isBigIntObject, (box) => [BigInt.prototype.valueOf.call(box)]],
  ['Symbol', types.isSymbolObject, (box) => [Symbol.prototype.valueOf.call(box)]],
  ['Iterator', (value) => types.isMapIterator(value) || types.isSetIterator(value), inspector.readRemainingItems],
  ['Memory', (value) => typeof WebAssembly === 'object' && value instanceof WebAssembly.Memory, (memory) => [memory.buffer]],
];

/** @type {[test: (value: any) => boolean, cause: string][]} */
const UNREADABLE_TYPES = [
  [types.isWeakMap, 'is a WeakMap, whose entries cannot be listed'],
  [types.isWeakSet, 'is a WeakSet, whose members cannot be listed'],
  [types.isPromise, 'is a promise; await it in output'],
  [types.isGeneratorObject, 'is a generator, which cannot be read without running it; spread it into an array in output'],
  [(value) => types.isExternal?.(value), 'is a handle to native memory'],
];

/** Fills in the type, and what the object holds in internal slots. @param {any} value @param {string | undefined} builtin @param {Contents} contents */
function readInternalSlots(value, builtin, contents) {
  if (ArrayBuffer.isView(value)) {
    contents.type = Reflect.get(TypedArrayPrototype, Symbol.toStringTag, value) ?? 'DataView';
    contents.bytes = value;
    return;
  }
  if (types.isAnyArrayBuffer(value)) {
    contents.type = types.isArrayBuffer(value) ? 'ArrayBuffer' : 'SharedArrayBuffer';
    contents.bytes = value.byteLength > 0 ? new Uint8Array(value) : new Uint8Array(0);
    return;
  }
  const readable = READABLE_TYPES.find(([, test]) => test(value));
  if (readable) {
    contents.type = readable[0];
    contents.items = readable[2](value);
    return;
  }
  const cause = UNREADABLE_TYPES.find(([test]) => test(value))?.[1];
  if (cause) throw new UnreadableError(cause);
  if (builtin?.includes('Iterator')) throw new UnreadableError('is an iterator that cannot be read without advancing it; spread it into an array in output');
  if (builtin !== undefined) throw new UnreadableError(`is a built-in ${builtin} object, whose state is hidden`);
}

/** @param {any} value @param {Contents} contents @returns {(string | symbol)[]} */
function listKeys(value, { type, bytes }) {
  if (type === 'Array' || (bytes === value && type !== 'DataView')) return listNamedKeys(value);
  const keys = Reflect.ownKeys(value);
  // A stack trace names files and lines, which are not state.
  return type === 'Error' ? keys.filter((key) => key !== 'stack') : keys;
}

/** An error about one property has that property's key. @param {any} value @param {string | symbol} key */
function readProperty(value, key) {
  const descriptor = Object.getOwnPropertyDescriptor(value, key);
  if (descriptor?.get === undefined) return descriptor?.value;
  try {
    return inspector.callGetter(value, descriptor.get);
  } catch (error) {
    throw Object.assign(/** @type {Error} */ (error), { key });
  }
}

/** @param {any} value an object @returns {Contents} */
function readContents(value) {
  if (types.isProxy(value)) throw new UnreadableError('is a Proxy, whose traps could hide or change state; return its target');
  /** @type {Contents} */
  const contents = { type: 'Object', classInfo: undefined, bytes: undefined, items: NONE, keys: NONE, values: NONE };
  const prototype = Object.getPrototypeOf(value);
  const info = prototype === null || prototype === Object.prototype ? undefined : getClassInfo(prototype);
  if (Array.isArray(value)) {
    contents.type = 'Array';
    contents.items = value;
  } else if (prototype === null || (info && info.builtin !== 'Object')) {
    readInternalSlots(value, info?.builtin, contents);
  }
  const keys = listKeys(value, contents);
  if (keys.length > 0) {
    contents.keys = sortKeys(keys);
    contents.values = keys.map((key) => readProperty(value, key));
  }
  if (!info?.prototypes.length) return contents;

  contents.classInfo = info;
  if (info.usesWeakMapFields) throw new UnreadableError(`is an instance of ${info.name}, which keeps fields in a WeakMap`);
  // These are the pointer fields of wasm-bindgen's and Emscripten's wrappers.
  if (keys.includes('__wbg_ptr') || keys.includes('$$')) throw new UnreadableError(`is an instance of ${info.name}, whose state is in WebAssembly memory`);
  if (info.mayHavePrivateFields) {
    const fields = inspector.readPrivateFields(value);
    contents.keys = [...contents.keys, ...fields.map(([name]) => name)];
    contents.values = [...contents.values, ...fields.map(([, field]) => field)];
  }
  return contents;
}

const IDENTIFIER = /(?<![\p{ID_Continue}$]|[^.]\.)[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const ARROW_FUNCTION = /^(?:async\s*)?(?:\(|[\p{ID_Continue}$]+\s*=>)/u;
/** @type {Set<string | symbol>} */
const STANDARD_FUNCTION_KEYS = new Set(['arguments', 'caller', 'length', 'name', 'prototype']);

/** Lists a function's own properties and the variables that it captures. @param {Function} closure @returns {[string | symbol, unknown][]} */
function readFunctionState(closure) {
  if (types.isProxy(closure)) throw new UnreadableError('is a Proxy of a function');
  const source = getSource(closure);
  const name = getOwnValue(closure, 'name');
  const isNative = isNativeFunction(closure);
  if (isNative && name === '') throw new UnreadableError('is a native function, whose state is hidden');
  if (isNative && !String(name).startsWith('bound ')) return NONE;
  const identifiers = new Set(source.match(IDENTIFIER));
  if (identifiers.has('this') && ARROW_FUNCTION.test(source)) throw new UnreadableError('is an arrow function that captures `this`, which cannot be inspected');
  return [...listOwnValues(closure).filter(([key]) => !STANDARD_FUNCTION_KEYS.has(key)), ...inspector.readCapturedValues(closure, identifiers)];
}

/** Reports whether a getter may read more than its own object, as a handle into a module's arrays does. @param {Function} getter @param {string | symbol} key */
function mayCaptureVariables(getter, key) {
  // Its own name is among the identifiers once.
  const identifiers = [...(getSource(getter).match(IDENTIFIER) ?? [])];
  if (identifiers[1] === key) identifiers.splice(1, 1);
  return identifiers.some((name) => !['get', 'return', 'this', 'Math'].includes(name));
}

/**
 * Lists what instances inherit that may be state: data, the getters that may capture variables, and optionally the methods.
 * @param {ClassInfo} classInfo
 * @param {boolean} includesMethods
 */
function readClassState({ prototypes }, includesMethods) {
  return prototypes.flatMap((prototype) =>
    listOwnValues(prototype).filter(([key, member]) => {
      if (typeof member !== 'function') return true;
      return member === getOwnValue(prototype, key) ? includesMethods && key !== 'constructor' : mayCaptureVariables(member, key);
    }),
  );
}

module.exports = { getSource, readClassState, readContents, readFunctionState };
