// Calls the built-ins with receivers and arguments that change under them. Any exception is fine; a Go panic is not.

const typedArrayPrototype = Object.getPrototypeOf(Int8Array.prototype);
const { apply, construct, ownKeys, getOwnPropertyDescriptor } = Reflect;
const { resize, transfer } = ArrayBuffer.prototype;

const resizable = () => new ArrayBuffer(32, { maxByteLength: 256 });
const views = [
  () => new Float64Array(resizable()), () => new Uint8Array(resizable(), 8, 16), () => new BigInt64Array(resizable(), 8),
  () => Int32Array.of(3, 1, 2), () => new Int32Array(new SharedArrayBuffer(16)), () => new Float16Array(0),
];
const lists = [
  () => [3, 1, 2, 5, 4], () => [0.5, , -0, NaN], () => ["b", {}, undefined, [1.5]], () => [], () => Object.freeze([2, 1]),
  () => Array.from({ length: 130 }, (_, i) => i % 7), () => ({ length: 3, 1: 1.5 }), () => new (class extends Array {})(1, 2),
];
const iterators = [() => [1, 2.5].values(), () => new Map([[1, 2]]).entries(), () => [[1], [2]].values().map((x) => x)];
const others = [
  () => new Map([[1, 2], ["a longer string", 0.5]]), () => new Set([1, {}, 2]), () => new WeakMap(), () => new WeakSet(),
  resizable, () => new DataView(resizable(), 4), () => Promise.resolve(1), () => new Proxy([1, 2], {}), () => new Error("e"),
  () => new DisposableStack(), () => new AsyncDisposableStack(), () => new FinalizationRegistry(Object), () => function named() {},
];
const primitives = [undefined, null, true, 0, -0, 1, 2, -1, -3, 7, 1.5, NaN, -Infinity, 1n, "", "1", "length", "AQID", Symbol.iterator];
const anything = [...views, ...lists, ...iterators, ...others];

/** Each family is an object that has methods, and the receivers that suit them. */
const families = [
  [Array.prototype, lists], [Array.prototype, lists], [Array.prototype, views], [typedArrayPrototype, views], [typedArrayPrototype, views],
  [Uint8Array.prototype, views], [Iterator.prototype, iterators], [Object.getPrototypeOf([].keys().take(1)), iterators],
  [Object.prototype, anything], [Function.prototype, anything], [Object.getPrototypeOf(Int8Array), [() => Float32Array]],
  ...others.map((make) => [Object.getPrototypeOf(make()), [make]]),
  ...[Object, Array, Reflect, Atomics, Promise, Iterator, Map, Uint8Array].map((holder) => [holder, [() => holder]]),
].map(([holder, receivers]) => ({
  receivers,
  methods: ownKeys(holder).filter((key) => key !== "wait").flatMap((key) => {
    const { value, get, set } = getOwnPropertyDescriptor(holder, key);
    return [value, get, set].filter((method) => typeof method === "function");
  }),
}));
const constructors = [Array, Float32Array, BigInt64Array, DataView, ArrayBuffer, Map, Set, Proxy, AggregateError, Promise];

/** Makes some calls, and returns how many did not throw. */
function abuse(seed, calls) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[random(choices.length)];
  let victims;

  function sabotage() {
    const victim = random(3) ? victims[0] : pick(victims);
    try {
      if (Array.isArray(victim)) {
        pick([() => (victim.length = random(4)), () => victim.push(pick(primitives)), () => victim.shift(), () => Object.freeze(victim)])();
      } else if (victim.clear) {
        victim.clear();
      } else {
        apply(random(4) ? resize : transfer, victim.buffer ?? victim, [random(6) * 8]);
      }
    } catch {}
  }
  const remember = (victim) => (victims[victims.length] = victim);
  const plain = () => (random(2) ? random(8) - 2 : random(2) ? pick(primitives) : remember(pick(anything)()));
  function argument() {
    const result = plain();
    const treacherous = function () { sabotage(); return result; };
    return pick([result, result, treacherous, { valueOf: treacherous, toString: treacherous }]);
  }

  let returned = 0;
  for (let i = 0; i < calls; i++) {
    victims = [];
    const { receivers, methods } = pick(families);
    const receiver = remember(pick(receivers)());
    if (random(4) === 0 && typeof receiver === "object" && !ownKeys(receiver).includes(Symbol.toStringTag)) {
      const derived = random(2) ? receiver : remember(pick(receivers)());
      Reflect.set(receiver, "constructor", { [Symbol.species]: function () { sabotage(); return derived; } });
    }
    if (random(4) === 0 && Array.isArray(receiver)) Reflect.set(receiver, 1, argument());
    const args = [argument(), argument(), argument(), argument()];
    args.length = random(5);
    try {
      if (random(8) === 0) construct(pick(constructors), args);
      else apply(pick(methods), receiver, args);
      returned++;
    } catch {}
  }
  return returned;
}
