'use strict';
// The WebAssembly JavaScript API, over the store in wasm.go.

const store = require('./wasm_binding');
const { kindOf, queueTask } = require('./binding');

/** @typedef {import('./wasm_binding').Handle} Handle */
/** @typedef {import('./wasm_binding').CompiledModule} CompiledModule */

const MAX_PAGES = 65536;
const MAX_TABLE_SIZE = 10_000_000;
const VALUE_TYPES = ['i32', 'i64', 'f32', 'f64', 'anyfunc', 'externref'];

class CompileError extends Error {}
class LinkError extends Error {}
class RuntimeError extends Error {}
const errorClasses = { CompileError, LinkError, RuntimeError };

/** @type {WeakMap<object, Handle>} the store's entity behind each Memory, Table and Global */
const handles = new WeakMap();
/** @type {WeakMap<object, CompiledModule>} */
const compiledModules = new WeakMap();

/** @param {unknown} value @returns {value is Record<string, any>} */
const isObject = (value) => Object(value) === value;

/** @param {object} object */
function getHandle(object) {
  const handle = handles.get(object);
  if (!handle) throw new TypeError('Receiver is not a WebAssembly object');
  return handle;
}

/** @param {string} method @param {any} module */
function getCompiled(method, module) {
  const compiled = compiledModules.get(module);
  if (!compiled) throw new TypeError(`WebAssembly.${method}(): Argument 0 must be a WebAssembly.Module`);
  return compiled;
}

/** @param {string} method @param {string} name @param {unknown} value */
function toUnsigned(method, name, value) {
  const number = Math.trunc(Number(value));
  if (number >= 0 && number <= 0xffffffff) return number + 0;
  const problem = !Number.isFinite(number) ? 'convertible to a valid number' : number < 0 ? 'non-negative' : 'in the unsigned long range';
  throw new TypeError(`WebAssembly.${method}(): ${name} must be ${problem}`);
}

/** @param {string} method @param {Record<string, any>} descriptor @param {number} upperBound */
function readLimits(method, descriptor, upperBound) {
  const minimum = toUnsigned(method, "Property 'initial': value", descriptor.initial);
  if (minimum > upperBound) throw new RangeError(`WebAssembly.${method}(): Property 'initial': value ${minimum} is above the upper bound ${upperBound}`);
  if (descriptor.maximum === undefined) return { minimum };
  const maximum = toUnsigned(method, "Property 'maximum': value", descriptor.maximum);
  if (maximum < minimum) throw new RangeError(`WebAssembly.${method}(): Property 'maximum': value ${maximum} is below the lower bound ${minimum}`);
  return { minimum, maximum };
}

/** @param {string} method @param {any} source */
function toBytes(method, source) {
  if (ArrayBuffer.isView(source)) return source;
  if (kindOf(source).endsWith('ArrayBuffer')) return new Uint8Array(source);
  throw new TypeError(`WebAssembly.${method}(): Argument 0 must be a buffer source`);
}

/** @template {object} T @param {string} method @param {unknown} source @param {T} module */
function compileInto(method, source, module) {
  const compiled = store.compile(toBytes(method, source));
  if (typeof compiled === 'string') throw new CompileError(`WebAssembly.${method}(): ${compiled}`);
  compiledModules.set(module, compiled);
  return module;
}

class Module {
  /** @param {unknown} source */
  constructor(source) {
    compileInto('Module', source, this);
  }

  /** @param {Module} module */
  static imports(module) {
    return getCompiled('Module.imports', module).imports.map((entry) => ({ module: entry.module, name: entry.name, kind: entry.kind }));
  }

  /** @param {Module} module */
  static exports(module) {
    return getCompiled('Module.exports', module).exports.map(({ name, kind }) => ({ name, kind }));
  }

  /** @param {Module} module @param {string} name */
  static customSections(module, name) {
    const { sections } = getCompiled('Module.customSections', module);
    return sections.filter((section) => section.name === `${name}`).map(({ data }) => data.slice(0));
  }
}

class Memory {
  /** @param {unknown} descriptor */
  constructor(descriptor) {
    if (!isObject(descriptor)) throw new TypeError('WebAssembly.Memory(): Argument 0 must be a memory descriptor');
    if (descriptor.shared) throw require('./entry').unsupported('shared WebAssembly memory');
    const { minimum, maximum } = readLimits('Memory', descriptor, MAX_PAGES);
    handles.set(this, store.newMemory(minimum, maximum));
  }

  get buffer() {
    return store.getBuffer(getHandle(this));
  }

  /** @param {number} pageCount */
  grow(pageCount) {
    return store.growMemory(getHandle(this), toUnsigned('Memory.grow', 'Argument 0', pageCount));
  }
}

/** @param {string} method @param {Table} table @param {unknown} value */
function toTableIndex(method, table, value) {
  const index = toUnsigned(method, 'Argument 0', value);
  const size = store.getTableSize(getHandle(table));
  if (index >= size) throw new RangeError(`WebAssembly.${method}(): invalid address ${index} in table of size ${size}`);
  return index;
}

class Table {
  /** @param {unknown} descriptor @param {unknown} [value] */
  constructor(descriptor, value = undefined) {
    if (!isObject(descriptor)) throw new TypeError('WebAssembly.Table(): Argument 0 must be a table descriptor');
    const elementType = `${descriptor.element}`;
    if (elementType !== 'anyfunc' && elementType !== 'externref') {
      throw new TypeError("WebAssembly.Table(): Descriptor property 'element' must be a WebAssembly reference type");
    }
    const { minimum, maximum } = readLimits('Table', descriptor, MAX_TABLE_SIZE);
    const handle = store.newTable(elementType, minimum, maximum);
    handles.set(this, handle);
    if (value === undefined && elementType === 'anyfunc') return;
    for (let index = 0; index < minimum; index++) store.setElement(handle, index, value);
  }

  get length() {
    return store.getTableSize(getHandle(this));
  }

  /** @param {number} index */
  get(index) {
    return store.getElement(getHandle(this), toTableIndex('Table.get', this, index));
  }

  /** @param {number} index @param {unknown} [value] */
  set(index, value = undefined) {
    store.setElement(getHandle(this), toTableIndex('Table.set', this, index), value);
  }

  /** @param {number} delta @param {unknown} [value] */
  grow(delta, value = undefined) {
    const count = toUnsigned('Table.grow', 'Argument 0', delta);
    const previousSize = this.length + count > MAX_TABLE_SIZE ? -1 : store.growTable(getHandle(this), count, value);
    if (previousSize < 0) throw new RangeError(`WebAssembly.Table.grow(): failed to grow table by ${count}`);
    return previousSize;
  }
}

class Global {
  /** @param {unknown} descriptor @param {unknown} [value] */
  constructor(descriptor, value = undefined) {
    if (!isObject(descriptor)) throw new TypeError('WebAssembly.Global(): Argument 0 must be a global descriptor');
    const valueType = `${descriptor.value}`;
    if (!VALUE_TYPES.includes(valueType)) throw new TypeError("WebAssembly.Global(): Descriptor property 'value' must be a WebAssembly type");
    handles.set(this, store.newGlobal(valueType, Boolean(descriptor.mutable), value));
  }

  get value() {
    return store.getGlobal(getHandle(this));
  }

  set value(value) {
    store.setGlobal(getHandle(this), value);
  }

  valueOf() {
    return this.value;
  }
}

/** @type {Record<string, Function>} */
const classesByKind = { memory: Memory, table: Table, global: Global };

/** @type {Record<string, string>} */
const linkProblems = {
  function: 'function import requires a callable',
  memory: 'memory import must be a WebAssembly.Memory object',
  table: 'table import requires a WebAssembly.Table',
  global: 'global import must be a number, valid Wasm reference, or WebAssembly.Global object',
  tag: 'the embedded engine cannot import a tag',
};

/**
 * Returns the function, Memory, Table or Global that an import names.
 * @param {string} method
 * @param {Record<string, any>} importObject
 * @param {CompiledModule['imports'][0]} entry
 * @param {number} index
 * @returns {object}
 */
function resolveImport(method, importObject, { module, name, kind, valueType }, index) {
  const prefix = `WebAssembly.${method}(): Import #${index} "${module}"`;
  const namespace = importObject[module];
  if (!isObject(namespace)) throw new TypeError(`${prefix}: module is not an object or function`);
  const value = namespace[name];
  if (kind === 'function' ? typeof value === 'function' : handles.has(value) && kind !== 'tag' && value instanceof classesByKind[kind]) return value;
  if (valueType && (valueType.length > 3 || typeof value === (valueType === 'i64' ? 'bigint' : 'number'))) return new Global({ value: valueType }, value);
  throw new LinkError(`${prefix} "${name}": ${linkProblems[kind]}`);
}

/** @param {string} method @param {Module} module @param {unknown} importObject */
function createExports(method, module, importObject) {
  const compiled = getCompiled(method, module);
  if (!isObject(importObject) && importObject !== undefined) throw new TypeError(`WebAssembly.${method}(): Argument 1 must be an object`);
  if (!importObject && compiled.imports.length > 0) throw new TypeError(`WebAssembly.${method}(): Imports argument must be present and must be an object`);
  const imports = compiled.imports.map((entry, index) => resolveImport(method, importObject ?? {}, entry, index));

  // An entity has one object, whether it is imported, exported or exported twice.
  /** @type {Record<string, object[]>} */
  const objects = { function: [], memory: [], table: [], global: [], tag: [] };
  compiled.imports.forEach(({ kind }, index) => kind !== 'function' && objects[kind].push(imports[index]));
  const exports = Object.create(null);
  store.instantiate(compiled.handle, imports.map((value) => handles.get(value) ?? value)).forEach((entity, position) => {
    const { name, kind, index } = compiled.exports[position];
    if (!objects[kind][index]) {
      objects[kind][index] = kind === 'function' ? entity : Object.create(classesByKind[kind]?.prototype ?? null);
      if (kind in classesByKind) handles.set(objects[kind][index], entity);
    }
    exports[name] = objects[kind][index];
  });
  return Object.freeze(exports);
}

/** The name of the API function that is constructing an Instance, for its error messages. */
let instantiatingMethod = 'Instance';

class Instance {
  #exports;

  /** @param {Module} module @param {unknown} [importObject] */
  constructor(module, importObject = undefined) {
    const method = instantiatingMethod;
    instantiatingMethod = 'Instance';
    this.#exports = createExports(method, module, importObject);
  }

  get exports() {
    return this.#exports;
  }
}

/** @param {Module} module @param {unknown} importObject */
function createInstance(module, importObject) {
  instantiatingMethod = 'instantiate';
  return new Instance(module, importObject);
}

/**
 * Compiles at once, since the source may change later, and resolves in a later task as Node does.
 * @param {string} method
 * @param {unknown} source
 * @returns {Promise<Module>}
 */
function compileAsynchronously(method, source) {
  return new Promise((resolve) => {
    const module = compileInto(method, source, Object.create(Module.prototype));
    queueTask(() => resolve(module));
  });
}

const WebAssembly = {
  /** @param {unknown} source */
  compile: (source) => compileAsynchronously('compile', source),
  /** @param {unknown} source */
  validate: (source) => typeof store.compile(toBytes('validate', source)) !== 'string',
  /** @param {any} source @param {unknown} [importObject] */
  async instantiate(source, importObject = undefined) {
    if (compiledModules.has(source)) return createInstance(source, importObject);
    const module = await compileAsynchronously('instantiate', source);
    return { module, instance: createInstance(module, importObject) };
  },
};

Object.defineProperty(WebAssembly, Symbol.toStringTag, { value: 'WebAssembly', configurable: true });
for (const [name, value] of Object.entries({ Module, Instance, Table, Memory, Global, ...errorClasses })) {
  Object.defineProperty(WebAssembly, name, { value, writable: true, configurable: true });
  if (name in errorClasses) Object.defineProperty(value.prototype, 'name', { value: name, writable: true, configurable: true });
  else Object.defineProperty(value.prototype, Symbol.toStringTag, { value: `WebAssembly.${name}`, configurable: true });
}

module.exports = { WebAssembly, errorClasses };
