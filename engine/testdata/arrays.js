// Does the same random things to arrays and to a model of them, through every form that their storage takes.
// It ends with the first difference, or with 'same'.
function compare(seed, fillsFromTheEnd) {
  const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const values = [() => random(9), () => random(9) + 0.5, () => -0, () => NaN, () => `text ${random(9)}`, () => ({})];
  const kinds = 1 + random(values.length);
  const array = [];
  const model = new Map();
  let length = 0;
  const put = (i) => {
    model.set(i, (array[i] = values[random(kinds)]()));
    length = Math.max(length, i + 1);
  };
  const steps = [
    () => put(length),
    () => put(random(length + 3)),
    () => put(70_000 + random(10)),
    () => {
      const i = random(length + 1);
      delete array[i];
      model.delete(i);
    },
    () => {
      length = array.length = random(length + 5);
      for (const i of model.keys()) if (i >= length) model.delete(i);
    },
    () => {
      array.pop();
      model.delete((length = Math.max(length - 1, 0)));
    },
  ];
  for (let step = 0; step < 40; step++) steps[random(steps.length)]();
  if (fillsFromTheEnd && seed % 8 === 0) for (let i = 80_000; i > 60_000; i--) put(i);
  const keys = Object.keys(array);
  return array.length === length && keys.length === model.size && keys.every((key, i) => Object.is(array[key], model.get(+key)) && !(+keys[i - 1] > +key));
}

function firstDifference(runs, fillsFromTheEnd) {
  for (let seed = 1; seed <= runs; seed++) if (!compare(seed * 7919, fillsFromTheEnd)) return `seed ${seed}`;
  return 'same';
}
