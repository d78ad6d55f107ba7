// Each fast path must agree with the general steps, which a proxy for the same array takes.

const shared = {};
const alphabets = [
  [0, 1, 2, 3, -7],
  [0.5, 1, NaN, -0, 0, 2 ** 40],
  ["a", "a longer string", shared, undefined, null, 1, 1.5, NaN],
];

function randomList(random, alphabet) {
  const list = [];
  const length = random(8) === 0 ? 120 : random(7);
  for (let i = 0; i < length; i++) list.push(alphabet[random(alphabet.length)]);
  return list;
}

function randomCall(random, alphabet) {
  const index = () => random(15) - 5;
  const item = () => (random(6) === 0 ? alphabets[2] : alphabet)[random(5)];
  const calls = {
    at: [index()], copyWithin: [index(), index(), index()], fill: [item(), index(), index()],
    includes: [item(), index()], indexOf: [item(), index()], lastIndexOf: [item(), index()],
    push: [item(), item()], pop: [], shift: [], unshift: [item(), item()], reverse: [], toReversed: [],
    slice: [index(), index()], splice: [index(), index(), item()], toSpliced: [index(), index(), item()],
    concat: [[item(), , item()], item()], join: ["-"], sort: [], toSorted: [], flat: [],
    map: [(x) => x], filter: [(x, i) => i % 2], findLast: [(x) => x], reduce: [(total, x) => total + x, ""],
  };
  const names = Object.keys(calls);
  const name = names[random(names.length)];
  return [name, calls[name]];
}

test("plain arrays act like any other", () => {
  const random = seededRandom(1);
  for (let round = 0; round < 30; round++) {
    const alphabet = alphabets[round % alphabets.length];
    const plain = randomList(random, alphabet);
    if (random(3) === 0) delete plain[1];
    if (random(3) === 0) Object.defineProperty(plain, "named", { value: true });
    const general = new Proxy(plain.map((x) => x), {});
    for (let step = 0; step < 6; step++) {
      const [name, args] = randomCall(random, alphabet);
      same(plain[name](...args), general[name](...args), `from ${name}`);
      same(plain, general, `after ${name}`);
    }
  }
});

test("a subclass's array inherits elements into its holes", () => {
  class List extends Array {}
  const list = List.of(1, 2, 3);
  delete list[2];
  same([list.includes("inherited"), list.slice(1)], [false, Object.assign(List.of(2), { length: 2 })]);
  List.prototype[2] = "inherited";
  same([list.includes("inherited"), list.slice(1), list.pop()], [true, List.of(2, "inherited"), "inherited"]);
});

test("a callback that changes the array is obeyed", () => {
  const list = [1, 2, 3, 4];
  same(list.map((x) => { list.pop(); return x; }), [1, 2, , ,]);
  const filled = [1, 2, 3];
  same(filled.fill(0.5, { valueOf() { filled.length = 0; return 1; } }), [, 0.5, 0.5]);
});

test("lengths near 2^53 are handled without visiting them", () => {
  const huge = { length: 2 ** 53 + 5, [2 ** 53 - 2]: "last" };
  same(Array.prototype.pop.call(huge), "last");
  same(huge.length, 2 ** 53 - 2);
  throws(RangeError, "Invalid array length", () => Array.prototype.toReversed.call(huge));
  throws(RangeError, "Invalid string length", () => new Array(2 ** 32 - 1).join());
});

test("an array that contains itself", () => {
  const loop = [1];
  loop.push(loop);
  same(String(loop), "1,");
  throws(RangeError, "Maximum call stack size exceeded", () => loop.flat(Infinity));
});

test("from and fromAsync", async () => {
  same(Array.from([1, , 2.5]), [1, undefined, 2.5]);
  same(Array.from({ length: 2 }, (_, i) => i + 0.5), [0.5, 1.5]);
  same(await Array.fromAsync([Promise.resolve(1), 2], async (x) => x * 2), [2, 4]);
});
