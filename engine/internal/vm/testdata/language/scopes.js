test('each iteration has its own binding', () => {
  const readers = [];
  for (let i = 0; i < 3; i++) readers.push(() => i);
  for (const key in { a: 1, b: 2 }) readers.push(() => key);
  equal(readers.map((read) => read()), [0, 1, 2, 'a', 'b']);
});

test('a var that may not have been assigned is undefined', () => {
  function fill() { var a = 1, b = 2, c = 3; return a + b + c; }
  function read(flag) { if (flag) var a = 1; for (var i = 0; i < flag; i++) var b = 2; try { flag || missing; var c = 3; } catch {} return [a, b, c]; }
  fill();
  equal(read(0), [undefined, undefined, undefined]);
});

test('the temporal dead zone', () => {
  throws(() => { x; let x; }, "ReferenceError: Cannot access 'x' before initialization");
  throws(() => { const f = () => y; f(); const y = 1; }, "ReferenceError: Cannot access 'y' before initialization");
  throws(() => { switch (1) { case 0: let z; case 1: z = 1; } }, "ReferenceError: Cannot access 'z' before initialization");
  throws(() => ((a = b, b) => a)(), "ReferenceError: Cannot access 'b' before initialization");
  throws(() => { const c = 1; c++; }, 'TypeError: Assignment to constant variable.');
});

test('arguments', () => {
  function mapped(a, b) { a = 5; arguments[1] = 6; return [arguments[0], b, arguments.length]; }
  function unmapped(a) { 'use strict'; a = 5; return [...arguments]; }
  equal([mapped(1, 2, 3), mapped(1), unmapped(1, 2)], [[5, 6, 3], [5, undefined, 1], [1, 2]]);
  equal(((first, ...rest) => [first, rest])(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12.5), [1, [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12.5]]);
});

test('arguments that are only peeked at', () => {
  function pick(a, key) { return arguments[key]; }
  function changed(a) { (() => a++)(); return arguments[0]; }
  function forward(f) { return f.apply(null, arguments); }
  function tail() { return Array.prototype.slice.call(arguments, 1); }
  equal([pick(1.5, 0), pick(0, 5), pick(0, 'length'), pick(0, 'callee') === pick, pick(0, 'push'), changed(1)], [1.5, undefined, 2, true, undefined, 2]);
  equal([forward((_, b) => b, 2), forward({ apply: (_, list) => String(list) }), tail(1, 2, 3)], [2, '[object Arguments]', [2, 3]]);
});

test('eval', () => {
  function declares() { const before = () => typeof added; eval('var added = local + 1'); return [before(), added]; }
  const local = 1;
  equal(declares(), ['number', 2]);
  equal([eval('1; if (false) 2'), eval('do { 3; break } while (0)'), eval('try { 4 } finally { 5 }'), (0, eval)('typeof local')], [undefined, 3, 4, 'undefined']);
  equal(new Function('a', 'b = 2', 'return a + b')(1), 3);
});

test('with', () => {
  const o = { a: 1, f() { return this === o; } };
  let b = 2;
  with (o) { a += b; b = f(); }
  equal([o.a, b], [3, true]);
});

test('a function in a block is also a var', () => {
  const before = typeof inner;
  { function inner() {} }
  equal([before, typeof inner], ['undefined', 'function']);
});

test('finally runs on every way out', () => {
  const log = [];
  function run() {
    outer: for (const n of [0, 1, 2]) {
      try {
        try { if (n === 0) continue outer; if (n === 1) throw 'thrown'; return 'returned'; } finally { log.push(n); }
      } catch (error) { log.push(error); } finally { log.push('outer'); }
    }
  }
  equal([run(), log], ['returned', [0, 'outer', 1, 'thrown', 'outer', 2, 'outer']]);
});

test('destructuring', () => {
  let { a, b: [c, , d = 4, ...e], ['f']: f = 6, ...rest } = { a: 1, b: [2, 3, undefined, 5], g: 7 };
  [a, c] = [c, a];
  equal([a, c, d, e, f, rest], [2, 1, 4, [5], 6, { g: 7 }]);
  throws(() => { const { x } = rest.none; }, "TypeError: Cannot destructure property 'x' of 'rest.none' as it is undefined.");
  throws(() => { const [x] = a; }, 'TypeError: a is not iterable');
});

test('endless recursion can be caught', () => {
  const apply = Function.prototype.apply;
  const endless = [function f() { f(); }, () => new (class A { constructor() { new A(); } })(), function g() { [0].forEach(g); }, () => ({ get x() { return this.x; } }).x];
  if (!globalThis.stressed) for (const action of endless) throws(() => apply.call(action), 'RangeError: Maximum call stack size exceeded');
});
