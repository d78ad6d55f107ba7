test('a site follows changes to the prototype chain', () => {
  const base = { kind: 'base' };
  const middle = Object.create(base);
  const leaf = Object.create(middle);
  const read = (o) => o.kind;
  const write = (o) => { o.kind = 'own'; return Object.keys(o); };
  equal([read(leaf), read(leaf), write(Object.create(middle)), write(Object.create(middle))], ['base', 'base', ['kind'], ['kind']]);
  base.kind = 'changed';
  equal(read(leaf), 'changed');
  Object.defineProperty(middle, 'kind', { get: () => 'getter', set() {} });
  equal([read(leaf), write(Object.create(middle))], ['getter', []]);
  equal(write(Object.preventExtensions(Object.create(base))), []);
});

test('a site meets many shapes', () => {
  const all = [{ x: 1 }, { a: 0, x: 2.5 }, { b: 0, x: 'three' }, Object.create({ x: 4 }), [], 'text', () => {}, 7];
  equal([...all, ...all].map((o) => o.x).slice(8), [1, 2.5, 'three', 4, undefined, undefined, undefined, undefined]);
});

test('doubles in fields are not shared', () => {
  function Point(x) { this.x = x; }
  const a = new Point(0.5);
  const b = new Point(a.x);
  const kept = [a.x, 'mixed'];
  const copy = { ...a };
  a.x += 1;
  b.x = 'text';
  equal([a.x, b.x, kept[0], copy.x, new Point(1).x, new Point(-0).x], [1.5, 'text', 0.5, 0.5, 1, -0]);
});

test('elements', () => {
  const list = [1, , 3];
  list[5] = 0.5;
  list.push(NaN);
  equal([list[1], list[5], list[6], list[-1], list[1.5], list['2'], list.length], [undefined, 0.5, NaN, undefined, undefined, 3, 7]);
  const bytes = new Uint8Array(3);
  const clamped = new Uint8ClampedArray(1);
  bytes[0] = 257; bytes[1] = '3'; bytes[2] = -1.5; bytes[3] = 1; clamped[0] = 300;
  equal([[...bytes], bytes[3], clamped[0]], [[1, 3, 255], undefined, 255]);
  const frozen = Object.freeze([1]);
  frozen[0] = 2;
  equal(frozen, [1]);
});

test('classes', () => {
  class Base {
    static count = 0;
    static { this.ready = true; }
    #secret = 1.5;
    label = `n${++Base.count}`;
    constructor(x) { this.x = x; this.made = new.target.name; }
    get secret() { return this.#twice(); }
    set secret(value) { this.#secret = value; }
    #twice() { return this.#secret * 2; }
    describe() { return 'base'; }
    static has(o) { return #secret in o; }
  }
  class Middle extends Base {}
  class Leaf extends Middle {
    constructor() { const make = () => super(7); make(); this.secret += 1; }
    describe() { return `leaf of ${super.describe()}`; }
  }
  const leaf = new Leaf();
  equal([leaf, leaf.secret, leaf.describe(), Base.has(leaf), Base.has({}), Leaf.ready, leaf instanceof Base], [{ label: 'n1', x: 7, made: 'Leaf' }, 8, 'leaf of base', true, false, true, true]);
  throws(() => Base(), "TypeError: Class constructor Base cannot be invoked without 'new'");
  throws(() => new (class extends Base { constructor() {} })(), "ReferenceError: Must call super constructor in derived class before accessing 'this' or returning from derived constructor");
});

test('call, apply and bind', () => {
  function list() { 'use strict'; return [this, ...arguments]; }
  equal([list.call(1.5, 2), list.apply('a', [1, 2.5]), list.bind(0, 1).bind(9, 2)(3), list.call.call(list, 4), new Proxy(list, {})(5)], [[1.5, 2], ['a', 1, 2.5], [0, 1, 2, 3], [4], [undefined, 5]]);
  const o = { inner: {} };
  throws(() => o.inner.run(), 'TypeError: o.inner.run is not a function');
  throws(() => new o.inner(), 'TypeError: o.inner is not a constructor');
  throws(() => o.none.x, "TypeError: Cannot read properties of undefined (reading 'x')");
  throws(() => { o.none.x = 1; }, "TypeError: Cannot set properties of undefined (setting 'x')");
});

test('functions get their names', () => {
  const key = Symbol('key');
  const o = { a: () => {}, [key]() {}, get 1() { return 0; } };
  equal([o.a.name, o[key].name, Object.getOwnPropertyDescriptor(o, 1).get.name], ['a', '[key]', 'get 1']);
});

test('a tagged template is one object', () => {
  const tag = (strings) => strings;
  const make = () => tag`a\n${1}\u`;
  equal([make() === make(), make(), make().raw], [true, ['a\n', undefined], ['a\\n', '\\u']]);
});

test('for-in skips what is deleted or hidden', () => {
  const o = Object.assign(Object.create({ a: 0, z: 0 }), { b: 1, a: 2, c: 3, 1: 4 });
  const seen = [];
  for (const key in o) { seen.push(key); delete o.c; }
  equal(seen, ['1', 'b', 'a', 'z']);
});
