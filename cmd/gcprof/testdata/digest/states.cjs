// Usage: states.cjs DIGEST_MODULE PAIR_COUNT. Checks the digest on seeded pairs of states, and prints the digests as JSON.
/* oxlint-disable no-unused-private-class-members -- only the digest reads them */
const assert = require('node:assert');
const { inspect } = require('node:util');
const vm = require('node:vm');
const { digestOutput, hashReadable } = require(process.argv[2]);

const hasInspector = !process.versions.gcprof;
class Secret { #value; constructor(value) { this.#value = value; } #method() {} get #accessor() { throw new Error('called'); } }
class Shadowing extends Secret { #value = 0; }
class Point { constructor(x) { this.x = x; } }
class Grid extends Map {}
const weakFields = new WeakMap();
class Lowered { constructor(value) { this.id = 1; weakFields.set(this, value); } get value() { return weakFields.get(this); } }
const createRealmObject = (source, value) => (vm.runInNewContext ? vm.runInNewContext(`(v) => ${source}`) : new Function('v', `return ${source}`))(value);

// Each function returns a state that holds v. The digest's data half must see v.
const dataHolders = {
  property: (v) => ({ a: 1, v }),
  element: (v) => [1, v],
  longArray: (v) => [...Array(100).keys(), v],
  instance: (v) => new Point(v),
  nullPrototype: (v) => Object.assign(Object.create(null), { v }),
  symbolKey: (v) => ({ [Symbol('key')]: v }),
  nonEnumerable: (v) => Object.defineProperty({}, 'v', { value: v }),
  mapKey: (v) => new Map([[[v], 1]]),
  mapValue: (v) => new Map([[1, v]]),
  mapSubclass: (v) => new Grid([[1, v]]),
  set: (v) => new Set([[v]]),
  errorCause: (v) => new Error('message', { cause: v }),
  cycle: (v) => { const state = { child: { v } }; state.child.parent = state; return state; },
  realmMap: (v) => createRealmObject('new Map([[1, v]])', v),
  realmSet: (v) => createRealmObject('new Set([[v]])', v),
  realmObject: (v) => createRealmObject('({ v: [v] })', v),
};
const builtins = {
  array: () => [1], longArray: () => Array(100).fill(1), typedArray: () => new Uint8Array(2), longTypedArray: () => new Float64Array(100),
  buffer: () => Buffer.alloc(100), arrayBuffer: () => new ArrayBuffer(2), dataView: () => new DataView(new ArrayBuffer(2)), map: () => new Map(),
  set: () => new Set(), date: () => new Date(0), regExp: () => /a/, error: () => new Error('a'), string: () => Object('a'), number: () => Object(1),
};
for (const [name, create] of Object.entries(builtins)) {
  dataHolders[`${name}Property`] = (v) => Object.assign(create(), { v });
  dataHolders[`${name}HiddenProperty`] = (v) => Object.defineProperty(create(), Symbol('key'), { value: v });
}
// As dataHolders, where there is an inspector.
const inspectedHolders = {
  privateField: (v) => new Secret(v),
  inheritedPrivateField: (v) => new Shadowing(v),
  mapValues: (v) => new Map([[1, v]]).values(),
  mapEntries: (v) => new Map([[1, v]]).entries(),
  setIterator: (v) => new Set([[v]]).values(),
  getter: (v) => ({ get v() { return v; } }),
};
// The whole digest must see v, where there is an inspector.
const codeHolders = {
  closure: (v) => ({ read: () => v }),
  nestedClosure: (v) => { const read = () => v; return () => read(); },
  boundArgument: (v) => Math.max.bind(null, v),
  functionProperty: (v) => Object.assign(() => {}, { v }),
  inherited: (v) => Object.create({ v }),
  methodClosure: (v) => new (class { read() { return v; } })(),
  handle: (v) => { const column = [v]; return new (class { index = 0; get v() { return column[this.index]; } })(); },
  privateStatic: (v) => { const value = v; return class { static #v = value; }; },
};
const unreadableHolders = {
  WeakMap: (v) => new WeakMap([[Point, v]]),
  WeakSet: (v) => new WeakSet([[v]]),
  WeakRef: (v) => new WeakRef([v]),
  promise: (v) => Promise.resolve([v]),
  generator: (v) => (function* () { yield v; })(),
  iterator: (v) => [v].values(),
  Proxy: (v) => new Proxy({}, { get: () => v }),
  URLSearchParams: (v) => new URLSearchParams({ type: typeof v }),
  'fields in a WeakMap': (v) => new Lowered(v),
  'captures `this`': (v) => ({ v, create() { return () => this.v; } }).create(),
  'without a description': () => Symbol(),
};

// No two of these are the same state.
const leaves = [
  0, -0, 1, NaN, 0.5, 0.5000000000000001, 5e-324, 1n, '1', '', '\ud800', '\ud801', true, false, null, undefined, Symbol('a'), Symbol('b'),
  Object(1), Object(2), Object(1n), Object('1'), Object(true), Object(false), Object(Symbol('a')), new Date(1), new Date(2), /a/, /a/g, /b/,
  Object.assign(/a/g, { lastIndex: 1 }), new Error('a'), new Error('b'), new TypeError('a'), [], [[]], [undefined], {}, { a: undefined },
  Uint8Array.of(1), Uint8Array.of(2), Int8Array.of(1), Uint8Array.of(1).buffer, new DataView(Uint8Array.of(1).buffer), new SharedArrayBuffer(1),
  new Set([1, 2]), new Set([2, 1]), new Map([[1, 2]]), createRealmObject('new Date(v)', 3),
];

let seed = 1;
const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
const holders = Object.entries({ ...dataHolders, ...inspectedHolders, ...codeHolders, ...unreadableHolders });
const digests = [];

function checkPair(chain, first, second) {
  const build = (leaf) => chain.reduce((inner, [, hold]) => hold(inner), leaf);
  const state = [build(first)];
  const [a, again, copy, b] = [state, state, [build(first)], [build(second)]].map(digestOutput);
  const names = chain.map(([name]) => name);
  const label = `${names} with leaves ${leaves.indexOf(first)} and ${leaves.indexOf(second)}: ${JSON.stringify([a, b])}`;
  digests.push(a.digest ?? null);
  assert.deepStrictEqual(again, a, `reading changed ${label}`);
  assert.deepStrictEqual(copy, a, `a copy differs from ${label}`);
  if (names.some((name) => name in unreadableHolders)) return assert.ok(a.unknown && b.unknown, label);
  if (!hasInspector && a.unknown) return assert.ok(!names.every((name) => name in dataHolders), label);
  assert.ok(a.digest && b.digest && a.digest !== b.digest, label);
  if (!names.some((name) => name in codeHolders)) assert.notStrictEqual(a.digest.slice(0, 16), b.digest.slice(0, 16), label);
}

assert.strictEqual(new Set(leaves.map((leaf) => digestOutput([leaf]).digest)).size, leaves.length);
for (const holder of holders) checkPair([holder], 0.5, 0.5000000000000001);
for (let i = 0; i < Number(process.argv[3]); i++) {
  const first = pick(leaves);
  checkPair(Array.from({ length: pick([1, 2, 3]) }, () => pick(holders)), first, pick(leaves.filter((leaf) => !Object.is(leaf, first))));
}

// The message has the path and the cause.
for (const [cause, hold] of Object.entries(unreadableHolders)) {
  const { unknown } = digestOutput({ list: [new Map([['a', hold(1)]])] });
  assert.ok(unknown.startsWith('output(state).list[0].get("a") ') && unknown.includes(cause), unknown);
}
assert.match(digestOutput(undefined).unknown, /returned undefined/);

// Reading changes nothing.
let callCount = 0;
assert.match(digestOutput({ get next() { return ++callCount; } }).unknown, /^output\(state\)\.next is a getter/);
assert.strictEqual(callCount, 0);
const iterator = new Set([1, 2, 3]).values();
const unadvanced = digestOutput(iterator);
assert.strictEqual(iterator.next().value, 1);
if (hasInspector) assert.notDeepStrictEqual(digestOutput(iterator), unadvanced);
assert.deepStrictEqual([...iterator], [2, 3]);

// A shared object's cycle leads to its first owner, not to each.
const createOwners = (isShared) => {
  const [a, b] = [{}, {}];
  a.child = { owner: a };
  b.child = isShared ? a.child : { owner: b };
  return [a, b];
};
assert.notDeepStrictEqual(digestOutput(createOwners(true)), digestOutput(createOwners(false)));

// These refactorings keep the state.
const shared = new Point([1]);
const createWorld = (isShared) => {
  const world = {};
  const child = { world };
  return Object.assign(world, { children: [child, [isShared ? child : { world }]] });
};
for (const [before, after] of [
  [{ a: 1, b: 2 }, { b: 2, a: 1 }],
  [{ a: 1 }, Object.freeze(Object.assign(Object.create(null), { a: 1 }))],
  [[shared, shared], [new Point([1]), new Point([1])]],
  [createWorld(true), createWorld(false)],
  [Uint8Array.of(1, 2), Uint8Array.of(0, 1, 2, 3).subarray(1, 3)],
  [Uint8Array.of(1, 2), Buffer.from([1, 2])],
  [new Map([[1, {}]]), createRealmObject('new Map([[v, {}]])', 1)],
  [new (class Body { x = 1; step() {} })(), new (class Body { x = 1; step(dt) { this.x += dt; } get size() { return Math.abs(this.x); } })()],
  [new Error('a'), (() => new Error('a'))()],
]) assert.strictEqual(digestOutput(after).digest, digestOutput(before).digest ?? 'a digest', inspect(after));

// These keep the data, and may or may not keep the state.
for (const [before, after] of [
  [{ x: 1 }, new Point(1)],
  [new (class Circle { size = 1; })(), new (class Square { size = 1; })()],
  [[() => 1], [() => 2]],
  [Array(1), [undefined]],
  [Symbol('a'), Symbol.for('a')],
]) {
  assert.strictEqual(hashReadable(before).dataDigest, hashReadable(after).dataDigest);
  assert.notStrictEqual(digestOutput(before).digest ?? null, digestOutput(after).digest);
}

console.log(JSON.stringify(digests));
