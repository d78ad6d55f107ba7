const id = (x) => x;

test('arithmetic on numbers', () => {
  const [a, b, zero] = [id(7), id(2.5), id(0)];
  equal([a + b, a - b, a * b, a / b, a % b, a ** 2, 1 - a, 1 / a, a / 4], [9.5, 4.5, 17.5, 2.8, 2, 49, -6, 1 / 7, 1.75]);
  equal([-zero, zero * -1, -a % 7, zero % 3, -zero % 3, a % zero, 5.5 % id(Infinity), -a % 2], [-0, -0, -0, 0, -0, NaN, 5.5, -1]);
  equal([id(1e300) % 7, id(0.3) % 0.1, id(2 ** 53) % 10], [1, 0.09999999999999998, 2]);
});

test('a multiply and an add round twice', () => {
  const [x, y, z] = [id(1 + 2 ** -30), id(1 - 2 ** -30), id(-1)];
  equal([x * y + z, -z - x * y], [0, 0]);
});

test('bitwise operators wrap', () => {
  const [big, huge, minus] = [id(2 ** 32 + 5), id(2 ** 64 + 2 ** 12 * 3), id(-1)];
  equal([big | 0, huge | 0, minus >>> 0, minus >>> 28, 1 << big, ~big, big ^ minus, id(NaN) | 0], [5, 12288, 4294967295, 15, 32, -6, -6, 0]);
});

test('operands that are not numbers', () => {
  equal([id('1') + 2, 2 + id('1'), id('5') - 2, id(null) + 1, id(true) * 3, +id('0x10'), -id('')], ['12', '21', 3, 1, 3, 16, -0]);
  equal([id(2n) ** 70n, -id(5n) % 3n, id(1n) << 65n], [1180591620717411303424n, -2n, 36893488147419103232n]);
  throws(() => id(1n) + 1, 'TypeError: Cannot mix BigInt and other types, use explicit conversions');
});

test('comparisons convert the left side first', () => {
  const order = [];
  const noisy = (n) => ({ valueOf: () => (order.push(n), n) });
  equal([noisy(1) > noisy(2), noisy(3) <= noisy(4), noisy(5) >= noisy(5)], [false, true, true]);
  equal(order, [1, 2, 3, 4, 5, 5]);
  const nan = id(NaN);
  equal([nan < 1, nan >= 1, !(nan < nan), nan === nan, nan !== nan, id('a') < id('b')], [false, false, true, false, true, true]);
});

test('equality', () => {
  const long = id('a long str') + id('ing indeed');
  equal([long === 'a long string indeed', id(0) === -0, id(null) == undefined, id(0) == null, id('1') == id(1), id(1n) === id(1n)], [true, true, true, false, true, true]);
});

test('a variable that changes in the middle of an expression', () => {
  let x = 1;
  equal(x + (x = 5) + x++ + x, 17);
  const pair = [0, 0];
  let i = 0;
  pair[i] = i = 1;
  equal(pair, [1, 0]);
});

test('optional chains and logical assignment', () => {
  const o = { f() { return this.n; }, n: 3, none: null };
  equal([o?.f(), o.g?.(), o.none?.a.b.c, (o?.f)(), o.none?.f()(), delete o.none?.x], [3, undefined, undefined, 3, undefined, true]);
  o.none ??= 4;
  o.n &&= 5;
  equal([(o.n ||= 6), o.none], [5, 4]);
});

test('typeof', () => {
  equal([typeof missing, typeof id(null) === 'object', typeof new Proxy(id, {}) === 'function', typeof (id(1) / 3) !== 'number'], ['undefined', true, true, false]);
});

test('Math keeps its edge cases when inlined', () => {
  const results = [];
  for (const x of [2.5, -2.5, -0, NaN, '4', 1e40]) results.push([Math.floor(x), Math.abs(x), Math.min(x, 0), Math.max(0, x)]);
  equal(results, [[2, 2.5, 0, 2.5], [-3, 2.5, -2.5, 0], [-0, 0, -0, 0], [NaN, NaN, NaN, NaN], [4, 4, 0, 4], [1e40, 1e40, 0, 1e40]]);
  const root = (x) => Math.sqrt(x);
  const original = Math.sqrt;
  equal([root(4), root(9)], [2, 3]);
  Math.sqrt = () => 'replaced';
  equal(root(4), 'replaced');
  Math.sqrt = original;
});

test('BigInts of one word agree with longer ones', () => {
  const edges = [0n, 1n, 3n, 2n ** 31n, 2n ** 32n - 1n, 2n ** 62n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 64n, 2n ** 128n].flatMap((n) => [n, -n]);
  const far = 2n ** 200n;
  const wrong = [];
  for (const x of edges) {
    for (const y of edges) {
      const short = [x + y, x - y, x * y, x & y, x | y, x ^ y, y && x / y, y && x % y, x < y];
      const [X, Y] = [x * far, y * far];
      const long = [X + Y, X - Y, X * y, X & Y, X | Y, X ^ Y, y && (X / Y) * far, y && X % Y].map((n) => n / far);
      if (String(short) !== String([...long, X < Y])) wrong.push([x, y]);
    }
    for (const by of [0n, 1n, 31n, 62n, 63n, 64n, 70n]) {
      if (x << by !== x * 2n ** by || x >> by !== (x * far) >> (by + 200n) || x >> -by !== x << by) wrong.push([x, by]);
      if (BigInt.asUintN(Number(by), x) !== (x & (2n ** by - 1n))) wrong.push([x, by]);
    }
  }
  equal(String(wrong), '');
  equal(String([BigInt.asIntN(64, 2n ** 63n), BigInt.asIntN(3, -5n), BigInt.asIntN(0, -1n)]), '-9223372036854775808,3,0');
});

test('appending to a string that has been read leaves its other users alone', () => {
  let stem = 'x'.repeat(300);
  for (let i = 0; i < 4; i++) (stem += i).at(-1);
  const branches = ['a', 'bb', '世', 'c'].map((end) => stem + end);
  equal(String(branches.map((text) => text.slice(302))), '23a,23bb,23世,23c');
  equal(String(branches.map((text) => (text + 'é!').slice(302))), '23aé!,23bbé!,23世é!,23cé!');
  equal(stem.slice(299), 'x0123');
});

test('short strings are ordered by unit, then by length', () => {
  const ordered = ['', '\0', '\0\0', 'a', 'a\0', 'aaaaaab', 'aaaaaaba', 'ab', 'b', 'ÿ', '世'];
  equal(ordered.every((x, i) => ordered.every((y, j) => x < y === i < j)), true);
});
