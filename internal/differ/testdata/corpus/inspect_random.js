// Seeded random values under random options, for the layouts that no hand-written case thinks of.
const { inspect } = require('node:util');

let state = Number(process.env.SEED ?? 1);
const below = (n) => (state = (state * 48271) % 2147483647) % n;
const pick = (...choices) => choices[below(choices.length)];
const list = (make) => Array.from({ length: pick(0, 1, 2, 3, 3, 5, 7, 8) }, make);
const word = () => pick('a', 'id', 'position', 'two words', "it's", '漢字', 'x'.repeat(below(90)), `line\n${'y'.repeat(below(80))}`);
const number = () => pick(below(10), below(1e6), -below(1000) / 7, -0, NaN, 1e21);

class Body {}
class Cells extends Array {}

function primitive() {
  return pick(number, number, word, word, () => pick(null, undefined, true, 5n, Symbol('s')))();
}

function error() {
  return Object.assign(new RangeError(word()), { stack: pick('RangeError: m\n    at f (a.js:1:1)', 'RangeError: m') });
}

function value(depth, ancestors) {
  if (depth === 0 || below(4) === 0) return below(30) === 0 && ancestors.length > 0 ? pick(...ancestors) : primitive();
  const filled = (target, add) => {
    list(() => add(target, value(depth - 1, [...ancestors, target])));
    return target;
  };
  const withKeys = (target) => filled(target, (object, item) => (object[pick(word, word, () => Symbol('k'))()] = item));
  return pick(
    () => withKeys({}),
    () => withKeys(pick(new Body(), Object.create(null), [1, 2], function step() {}, new Date(0), /a/, Object(1), error(), new Uint8Array(2))),
    () => filled(pick([], [], new Cells(), Object.assign([], { length: below(4) })), (array, item) => array.push(item)),
    () => filled(new Map(), (map, item) => map.set(pick(primitive(), { key: 1 }), item)),
    () => filled(new Set(), (set, item) => set.add(item)),
    () => Array.from({ length: below(130) }, pick(number, primitive, () => below(100))),
    () => Float64Array.from({ length: below(40) }, number),
    () => Promise.resolve([value(depth - 1, ancestors)]),
  )();
}

for (let i = 0; i < Number(process.env.COUNT ?? 150); i++) {
  const options = pick({}, {}, {}, { depth: below(5) }, { breakLength: 40 + below(100) }, { compact: pick(false, true, 1, 2) }, { colors: true }, { sorted: true }, { maxArrayLength: below(9) });
  console.log(options, inspect(value(3, []), options));
}
