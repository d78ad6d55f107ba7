// Instructions that specialise themselves, and caches, must notice when their operands change.

test('an operator meets BigInts, strings and numbers in any order', () => {
  const operands = [[2n, 3n, 10n], ['a', 'b', NaN], [2, 3, 10], [0.5, 2, 2]];
  for (let first = 0; first < operands.length; first++) {
    const add = new Function('x', 'y', `return x + y // ${first}`);
    const multiplyAdd = new Function('x', 'y', `return x * y + x * x // ${first}`);
    for (let i = 0; i < 2 * operands.length; i++) {
      const [x, y, expected] = operands[(first + (i >> 1)) % operands.length];
      equal([add(x, y), multiplyAdd(x, y)], [typeof x === 'string' ? 'ab' : typeof x === 'bigint' ? 5n : y + x, typeof x === 'number' ? x * (y + x) : expected]);
    }
  }
});

test('a call meets natives, closures and intrinsics', () => {
  const call = (f, x) => f(x);
  equal([String, String, Math.abs, (x) => x, String].map((f) => call(f, -1.5)), ['-1.5', '-1.5', 1.5, -1.5, '-1.5']);
  const codeAt = (text, i) => text.charCodeAt(i);
  equal([codeAt('ab', 1), codeAt('ab', 0.5), codeAt('ab', 2), codeAt({ charCodeAt: (i) => i }, 7), codeAt(new String('a'), 0)], [98, 97, NaN, 7, 97]);
  const pop = (array) => array.pop();
  equal([pop([1, {}]), pop(['a']), pop([]), pop([0.5]), pop([1, ,]), pop({ pop: () => 3 })], [{}, 'a', undefined, 0.5, undefined, 3]);
  throws(() => pop(Object.freeze(['a'])), "TypeError: Cannot delete property '0' of [object Array]");
});

test('unboxed arguments reach every kind of parameter', () => {
  const half = (n) => n / 2;
  function sloppy(x) { x += 1; return [arguments[0], arguments[1]]; }
  const rest = (x, ...others) => [() => x, others];
  class Base { constructor(...values) { this.values = values; } }
  class Derived extends Base { constructor(x) { super(x, half(x)); } }
  function* generate(x) { yield x; }
  for (let i = 0; i < 10; i++) {
    const [read, others] = rest(half(1), half(3), half(-0));
    equal([sloppy(half(1), half(3)), read(), others, new Derived(half(1)).values, ...generate(half(5))], [[1.5, 1.5], 0.5, [1.5, -0], [0.5, 0.25], 2.5]);
  }
});

test('instanceof sees a new prototype and a new Symbol.hasInstance', () => {
  function Shape() {}
  class Base {}
  class Derived extends Base {}
  const is = (x, constructor) => x instanceof constructor;
  const [shape, derived] = [new Shape(), new Derived()];
  equal([is(shape, Shape), is(shape, Shape), is(derived, Derived), is(1, Derived)], [true, true, true, false]);
  Shape.prototype = {};
  Object.defineProperty(Base, Symbol.hasInstance, { value: Function.prototype[Symbol.hasInstance], writable: true });
  equal([is(shape, Shape), is(1, Derived)], [false, false]);
  Base[Symbol.hasInstance] = (x) => x === 1;
  equal([is(derived, Derived), is(1, Derived)], [false, true]);
});

test('a hole finds what the array inherits', () => {
  const read = (array, i) => array[i];
  const named = Object.assign(new Array(2), { name: 'a', [-1]: 'negative', [2 ** 32 - 1]: 'huge' });
  const inheriting = Object.setPrototypeOf(new Array(2), { 0: 'first', 5: 'sixth' });
  equal([read(named, 0), read(named, 5), read(named, -1), read(named, 2 ** 32 - 1), read(inheriting, 0), read(inheriting, 5)], [undefined, undefined, 'negative', 'huge', 'first', 'sixth']);
});

test('a computed key meets the cache of named properties', () => {
  const read = (object, key) => object[key];
  const symbol = Symbol();
  const object = { a: 1, 'a longer name': 0.5, [symbol]: 3, get b() { return this.a; } };
  for (const receiver of [{ a: 2 }, object, object]) equal([read(receiver, 'a'), read(receiver, 'missing')], [receiver.a, undefined]);
  equal(['a longer name', ['a longer', 'name'].join(' '), symbol, 'b'].map((key) => read(object, key)), [0.5, 0.5, 3, 1]);
  equal([read({ 7: 'seven' }, '7'), read(Object.create(['first']), '0')], ['seven', 'first']);
});

test('a remainder has the sign of its dividend', () => {
  equal([[-7, 2], [-6, 3], [-7, -2], [-(2 ** 63), 3], [-0, 3], [-7.5, 2]].map(([x, y]) => x % y), [-1, -0, -1, -2, -0, -1.5]);
});
