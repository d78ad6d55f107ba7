test("an error's stack starts where it was made", () => {
  class Custom extends Error {}
  const make = () => new Custom("oops", { cause: 1 });
  const [header, firstFrame] = make().stack.split("\n");
  same([header, firstFrame.trim().split(" ")[1]], ["Error: oops", "make"]);
  same(Object.getOwnPropertyNames(make()), ["stack", "message", "cause"]);
});

test("captureStackTrace leaves out the frames above a function", () => {
  function inner(target) { Error.captureStackTrace(target, inner); }
  function outer(target) { inner(target); return target; }
  same(outer({}).stack.split("\n")[1].trim().split(" ")[1], "outer");
});

test("bound functions", () => {
  const bound = function pair(x, y) { return [this, x, y].map(String); }.bind("this", 1);
  same([bound(2), bound.name, bound.length], [["this", "1", "2"], "bound pair", 1]);
});

test("a proxy's traps see each operation", () => {
  const log = [];
  const spy = new Proxy({}, { get: (_, trap) => (...args) => (log.push(trap), Reflect[trap](...args)) });
  Object.assign({}, new Proxy({ x: 1 }, spy));
  same(log, ["ownKeys", "getOwnPropertyDescriptor", "get"]);
});

test("endless recursion through built-ins is a RangeError", () => {
  const overflows = (body) => throws(RangeError, "Maximum call stack size exceeded", body);
  const handler = {};
  const proxy = new Proxy({}, handler);
  Object.setPrototypeOf(handler, proxy);
  overflows(() => proxy.x);
  const again = [1, 2];
  again.join = Array.prototype.toString;
  overflows(() => again.join());
});
