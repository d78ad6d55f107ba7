test("keys compare by SameValueZero", () => {
  const map = new Map([[NaN, "nan"], [-0, "zero"], ["long" + "er than seven", "text"], [1n, "big"], [0.5, "half"]]);
  same([0 / 0, 0, "longer than seven", 1n, 1 / 2, "1"].map((key) => map.get(key)), ["nan", "zero", "text", "big", "half", undefined]);
  same([...map.keys()][1], 0);
});

test("iteration sees changes made on the way", () => {
  const set = new Set([1, 2, 3]);
  const seen = [];
  set.forEach((n) => {
    seen.push(n);
    set.delete(n);
    set.delete(2);
    if (n < 20) set.add(n + 10);
  });
  same(seen, [1, 3, 11, 13, 21, 23]);
});

test("set operations keep the specified order", () => {
  const [left, right] = [new Set([1, 2, 3]), new Set([4, 3, 2, 5])];
  const names = ["union", "intersection", "difference", "symmetricDifference"];
  same(names.map((name) => [...left[name](right)]), [[1, 2, 3, 4, 5], [2, 3], [1], [1, 4, 5]]);
  same([left.isSubsetOf(right), right.isSupersetOf(new Set([5])), left.isDisjointFrom(new Set([9]))], [false, true, true]);
});

test("weak collections hold what is still reachable", () => {
  const keys = Array.from({ length: 20 }, () => ({}));
  const weak = new WeakMap(keys.map((key, i) => [key, [i]]));
  same([weak.get(keys[7]), weak.has({}), new WeakRef(keys[0]).deref() === keys[0]], [[7], false, true]);
  const registry = new FinalizationRegistry(() => {});
  registry.register(keys[0], "held", keys[1]);
  same([registry.unregister(keys[1]), registry.unregister(keys[1])], [true, false]);
});

test("groupBy", () => {
  same({ ...Object.groupBy([1, 2, 3], (n) => (n % 2 ? "odd" : "even")) }, { odd: [1, 3], even: [2] });
  same([...Map.groupBy([1, 2, 3], (n) => n > 1)], [[false, [1]], [true, [2, 3]]]);
});
