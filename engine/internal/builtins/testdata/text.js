test("ties round away from zero", () => {
  same([(0.5).toFixed(0), (-2.5).toFixed(0), (1.005).toFixed(2), (9.5).toPrecision(1), (25).toExponential(0)], ["1", "-3", "1.00", "1e+1", "3e+1"]);
});

test("fractions in other radixes", () => {
  same([(-0.5).toString(2), (255.75).toString(16), (1 / 3).toString(3)], ["-0.1", "ff.c", "0.1"]);
});

test("Math has V8's last bits", () => {
  same([Math.sin(-2432132.222547187), Math.pow(0.24999999999999997, 117.5), Math.exp(1)], [0.7481487864119983, 1.811135815765319e-71, Math.E]);
});

test("Math.random fills the unit interval", () => {
  const tenths = new Set(Array.from({ length: 500 }, () => Math.floor(10 * Math.random())));
  same([...tenths].sort().join(""), "0123456789");
});

test("indexes count UTF-16 units", () => {
  same(/(?<face>\p{Emoji_Presentation})b/du.exec("😀a😀b").indices.groups.face, [3, 5]);
  same("a😀".match(/\ud83d/).index, 1);
  same("a😀".match(/\ud83d/u), null);
});

test("classes under the v flag", () => {
  same("abc dé 👍🏽".match(/[[\p{L}--[a-c]]\q{ab}\p{RGI_Emoji}]/gv), ["ab", "d", "é", "👍🏽"]);
});

test("a replacing function may use the same RegExp", () => {
  const digit = /\d/g;
  same("1 2".replace(digit, (found) => `${found}3`.replace(digit, "<$&>")), "<1><3> <2><3>");
});

test("a changed exec is seen, and so is its return", () => {
  const { exec } = RegExp.prototype;
  same(/a/.test("a"), true);
  RegExp.prototype.exec = () => null;
  try {
    same([/a/.test("a"), "a".replace(/a/g, "b")], [false, "a"]);
  } finally {
    RegExp.prototype.exec = exec;
  }
  same("a".replace(/a/g, "b"), "b");
});

test("JSON", () => {
  same(JSON.stringify(JSON.parse('{"b":[1.5,-0,"\\u00e9\\ud800"],"1":{}}'), null, 1), '{\n "1": {},\n "b": [\n  1.5,\n  0,\n  "é\\ud800"\n ]\n}');
  throws(SyntaxError, "Expected double-quoted property name in JSON at position 7 (line 1 column 8)", () => JSON.parse('{"a":1,}'));
});

test("dates", () => {
  same(new Date("Tue, 29 Feb 2000 11:30 pm EST").toISOString(), "2000-03-01T04:30:00.000Z");
  same(new Date(-8.64e15).toUTCString(), "Tue, 20 Apr -271821 00:00:00 GMT");
});

test("using disposes in reverse, and keeps both errors", () => {
  const log = [];
  const resource = (name) => ({ [Symbol.dispose]: () => log.push(name) });
  for (using item of [resource("item")]) {
    using first = resource("first"), nothing = null, second = resource("second");
    log.push([item, first, nothing, second].length);
    break;
  }
  same(log, [4, "second", "first", "item"]);
  try {
    using faulty = { [Symbol.dispose]: () => faulty.missing() };
    throw "body";
  } catch (error) {
    same([error.name, error.error.name, error.suppressed], ["SuppressedError", "TypeError", "body"]);
  }
});

test("await using waits", async () => {
  const log = [];
  {
    await using slow = { [Symbol.asyncDispose]: async () => log.push(await Promise.resolve("disposed")) };
    log.push(typeof slow);
  }
  same(log, ["object", "disposed"]);
});
