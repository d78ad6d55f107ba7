// The WebAssembly API, on modules that are assembled here.

const [I32, I64, F32, F64, FUNCREF, EXTERNREF] = [0x7f, 0x7e, 0x7d, 0x7c, 0x70, 0x6f];
const [FUNCTION, TABLE, MEMORY, GLOBAL] = [0, 1, 2, 3];
const [UNREACHABLE, END, CALL, CALL_INDIRECT, LOCAL_GET, GLOBAL_GET, GLOBAL_SET] = [0x00, 0x0b, 0x10, 0x11, 0x20, 0x23, 0x24];
const [TABLE_GET, TABLE_SET, I32_LOAD, MEMORY_GROW, I32_CONST, I32_DIV] = [0x25, 0x26, 0x28, 0x40, 0x41, 0x6d];

const leb = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...leb(n >> 7)]);
const vector = (items) => [...leb(items.length), ...items.flat()];
const name = (text) => vector([...Buffer.from(text)]);
const section = (id, entries) => (entries.length ? [id, ...vector(vector(entries))] : []);
const signature = (parameters, results) => [0x60, ...vector(parameters), ...vector(results)];

/** Each function is [parameters, results, code], and is exported under its key. Type i is that of function i. */
function assemble({ importedFunctions = {}, imports = [], functions = {}, tables = [], memories = [], globals = [], exports = [], elements = [] }) {
  const [imported, defined] = [Object.entries(importedFunctions), Object.entries(functions)];
  return new Uint8Array([
    ...Buffer.from('\0asm\x01\0\0\0'),
    ...section(1, [...imported, ...defined].map(([, [parameters, results]]) => signature(parameters, results))),
    ...section(2, [...imported.map(([key], i) => [key, FUNCTION, i]), ...imports].map(([key, ...rest]) => [...name('env'), ...name(key), ...rest])),
    ...section(3, defined.map((_, i) => imported.length + i)),
    ...section(4, tables),
    ...section(5, memories),
    ...section(6, globals),
    ...section(7, [...defined.map(([key], i) => [key, FUNCTION, imported.length + i]), ...exports].map(([key, ...rest]) => [...name(key), ...rest])),
    ...section(9, elements),
    ...section(10, defined.map(([, [, , code]]) => vector([0, ...code, END]))),
    0, ...vector([...name('note'), 1, 2]),
  ]);
}

const instantiate = (description, env) => new WebAssembly.Instance(new WebAssembly.Module(assemble(description)), { env }).exports;

function logError(action, withMessage = true) {
  try {
    console.log('no error', action());
  } catch (error) {
    console.log(error.name, withMessage && error.message);
  }
}

{ // Values
  const identity = (type) => [[type], [type], [LOCAL_GET, 0]];
  const { i32, i64, f32, f64, ref, swap } = instantiate({
    functions: {
      i32: identity(I32), i64: identity(I64), f32: identity(F32), f64: identity(F64), ref: identity(EXTERNREF),
      swap: [[I32, F64], [F64, I32], [LOCAL_GET, 1, LOCAL_GET, 0]],
    },
  });
  console.log(i32(2 ** 32 - 1), i32('7'), i32(), i64(2n ** 63n), f32(0.1), f64(-0), swap(1, 2.5), swap.name, swap.length);
  console.log([null, undefined, 0, -0, NaN, 'text', swap].map((value) => Object.is(ref(value), value)));
  logError(() => i64(1));
}

{ // Traps, exceptions and re-entry
  const api = instantiate({
    importedFunctions: { callback: [[I32], [I32]] },
    memories: [[0, 1]],
    functions: {
      relay: [[I32], [I32], [LOCAL_GET, 0, CALL, 0]],
      abort: [[], [], [UNREACHABLE]],
      divide: [[I32], [I32], [I32_CONST, 1, LOCAL_GET, 0, I32_DIV]],
      load: [[I32], [I32], [LOCAL_GET, 0, I32_LOAD, 2, 0]],
    },
  }, { callback: (n) => (n < 0 ? null.x : n && n + api.relay(n - 1)) });
  for (const action of [api.abort, () => api.divide(0), () => api.load(65536), () => api.relay(-1), () => api.relay(20)]) logError(action);
}

{ // A memory, a table and globals that JavaScript creates and two instances share
  const env = {
    memory: new WebAssembly.Memory({ initial: 1, maximum: 3 }), table: new WebAssembly.Table({ element: 'anyfunc', initial: 2 }),
    counter: new WebAssembly.Global({ value: 'i32', mutable: true }, 5), base: -70,
  };
  const description = {
    imports: [['memory', MEMORY, 0, 1], ['table', TABLE, FUNCREF, 0, 2], ['counter', GLOBAL, I32, 1], ['base', GLOBAL, I32, 0]],
    functions: {
      load: [[I32], [I32], [LOCAL_GET, 0, I32_LOAD, 2, 0]],
      grow: [[I32], [I32], [LOCAL_GET, 0, MEMORY_GROW, 0]],
      dispatch: [[I32], [I32], [I32_CONST, 0, LOCAL_GET, 0, CALL_INDIRECT, 0, 0]],
      reset: [[], [], [GLOBAL_GET, 1, GLOBAL_SET, 0]],
    },
    exports: [['memory', MEMORY, 0]],
    elements: [[0, I32_CONST, 0, END, 1, 0]],
  };
  const [first, second] = [instantiate(description, env), instantiate(description, env)];
  const words = new Int32Array(env.memory.buffer).fill(42);
  console.log(first.memory === env.memory, second.load(8), first.dispatch(0), env.table.get(0)(4), env.table.get(1), env.counter.value);
  console.log(second.grow(1), words.length, env.memory.buffer.byteLength, first.load(65536), env.memory.grow(1), first.grow(1));
  first.reset();
  env.table.set(1, first.grow);
  console.log(+env.counter, second.dispatch(1), env.table.get(1) === first.grow, env.table.grow(3), env.table.length);
  logError(() => env.memory.grow(1));
  for (const action of [() => env.table.get(5), () => env.table.set(0, () => 1), () => first.dispatch(4), () => env.memory.buffer.transfer()]) logError(action, false);
  for (const key of ['memory', 'table']) logError(() => instantiate(description, { ...env, [key]: {} }));
  logError(() => instantiate(description, { ...env, table: new WebAssembly.Table({ element: 'anyfunc', initial: 1 }) }), false);
  logError(() => instantiate(description, undefined));
  console.log(instantiate({ importedFunctions: { load: [[I32], [I32]] }, functions: { relay: [[I32], [I32], [LOCAL_GET, 0, CALL, 0]] } }, first).relay(0));
}

{ // A table that is not exported keeps its references while thousands of others are released
  const { put, get, constant } = instantiate({
    tables: [[EXTERNREF, 0, 2]],
    globals: [[I32, 0, I32_CONST, 9, END]],
    functions: { put: [[I32, EXTERNREF], [], [LOCAL_GET, 0, LOCAL_GET, 1, TABLE_SET, 0]], get: [[I32], [EXTERNREF], [LOCAL_GET, 0, TABLE_GET, 0]] },
    exports: [['constant', GLOBAL, 0]],
  });
  put(0, { kept: true });
  for (let i = 0; i < 5000; i++) put(1, { i });
  console.log(get(0), get(1), constant.value, constant instanceof WebAssembly.Global);
  logError(() => (constant.value = 1), false);
}

{ // Modules
  const bytes = assemble({ importedFunctions: { log: [[I32], []] }, functions: { run: [[], [], [I32_CONST, 3, CALL, 0]] } });
  const module = new WebAssembly.Module(bytes.buffer);
  console.log(WebAssembly.Module.imports(module), WebAssembly.Module.exports(module), WebAssembly.Module.customSections(module, 'note'), `${module}`);
  console.log(WebAssembly.validate(bytes), WebAssembly.validate(bytes.subarray(0, 20)), WebAssembly.validate(new Uint8Array(0)));
  logError(() => new WebAssembly.Module(assemble({ functions: { invalid: [[], [I32], []] } })), false);
  logError(() => new WebAssembly.Module('text'));
  WebAssembly.instantiate(bytes, { env: { log: console.log } }).then(async ({ instance }) => {
    instance.exports.run();
    await WebAssembly.instantiate(await WebAssembly.compile(bytes), { env: {} }).catch((error) => console.log(`${error}`));
    // An exit inside an import passes through the WebAssembly frames.
    (await WebAssembly.instantiate(module, { env: { log: process.exit } })).exports.run();
  });
}
