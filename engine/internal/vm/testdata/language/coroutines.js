test('a generator keeps its operands and its loops', () => {
  function* sums() { let total = 0.5; for (const n of [1, 2]) total = total * 2 + n + (yield total); return total; }
  const g = sums();
  equal([g.next().value, g.next(10).value, g.next(20), g.next()], [0.5, 12, { value: 46, done: true }, { value: undefined, done: true }]);
});

test('leaving a loop closes its iterator', () => {
  const log = [];
  function* source() { try { yield 1; yield 2; } finally { log.push('closed'); } }
  function* outer() { try { yield* source(); } finally { log.push('outer'); } }
  for (const _ of outer()) break;
  const [first] = source();
  throws(() => { for (const _ of source()) throw 'stop'; }, 'stop');
  equal([first, log], [1, ['closed', 'outer', 'closed', 'closed']]);
});

test('a changed array iterator is obeyed', () => {
  const original = Array.prototype[Symbol.iterator];
  const read = () => { const [a, b] = [1, 2]; let sum = 0; for (const n of [3, 4]) sum += n; return a + b + sum; };
  const before = read();
  Array.prototype[Symbol.iterator] = function* () { yield 100; yield 200; };
  const after = read();
  Array.prototype[Symbol.iterator] = original;
  equal([before, after], [10, 600]);
});

test('await', async () => {
  const log = [];
  async function step(name) { log.push(name); await null; log.push(name.toUpperCase()); throw name; }
  const results = await Promise.allSettled([step('a'), step('b')]);
  equal([log, results.map((result) => result.reason), 1.5 + (await 2) * (await 3)], [['a', 'b', 'A', 'B'], ['a', 'b'], 7.5]);
});

test('async generators queue their requests', async () => {
  async function* count() { try { yield 1; yield* [Promise.resolve(2), 3]; } finally { await null; } }
  const g = count();
  equal((await Promise.all([g.next(), g.next(), g.return(9), g.next()])).map((result) => result.value), [1, 2, 9, undefined]);
  const seen = [];
  for await (const n of count()) seen.push(n);
  equal(seen, [1, 2, 3]);
});
