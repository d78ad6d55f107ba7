// A program that shuffles with a random comparison function must get the order that Node gives it,
// so the engine has to ask the same questions as V8. The digests are of the questions, and are Node 26's.

function digestOfQuestions(list, answer) {
  let digest = 0;
  const note = (n) => (digest = (digest * 31 + n) % 1000003);
  list.sort((x, y) => (note(x), note(y), answer(x, y)));
  for (const item of list) note(item);
  return digest;
}

const ascending = (x, y) => x - y;
const numbers = (length, at) => Array.from({ length }, (_, i) => at(i));

test("arrays are sorted by the same questions", () => {
  const random = seededRandom(7);
  same([
    digestOfQuestions(numbers(20, (i) => i), () => random(3) - 1),
    digestOfQuestions(numbers(200, (i) => i), () => random(3) - 1),
    digestOfQuestions(numbers(300, (i) => i), () => (random(12) === 0 ? 1 : -1)),
    digestOfQuestions(numbers(200, () => random(10)), ascending),
    digestOfQuestions(numbers(600, (i) => (i * 3) % 250 + random(4)), ascending),
    digestOfQuestions(numbers(500, (i) => (i % 170) - (i % 170) % 20 + (i > 300 ? 5 : 0)), ascending),
  ], [885127, 967275, 597374, 139097, 387578, 884434]);
});

test("typed arrays are sorted by the same questions", () => {
  const random = seededRandom(8);
  same(digestOfQuestions(Int32Array.from(numbers(50, (i) => i)), () => random(3) - 1), 473333);
});

test("undefined and holes go last", () => {
  same([10, , undefined, 9, 1.5].sort(), [1.5, 10, 9, undefined, ,]);
});

test("a comparison that throws leaves the array alone", () => {
  const list = [3, 2, 1];
  throws(Error, "stop", () => list.sort(() => { throw new Error("stop"); }));
  same(list, [3, 2, 1]);
});

test("floats sort with -0 before 0 and NaN last", () => {
  for (const Type of [Float16Array, Float32Array, Float64Array]) {
    same(Type.of(NaN, 0, -0, -Infinity, 1.5, -NaN, -2).sort(), Type.of(-Infinity, -2, -0, 0, 1.5, NaN, NaN));
  }
});
