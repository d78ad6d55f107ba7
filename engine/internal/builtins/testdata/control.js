test("promise jobs run in the specified order", async () => {
  const log = [];
  const first = Promise.resolve();
  new Promise((resolve) => resolve(first)).then(() => log.push("adopted"));
  first.finally(() => log.push("finally")).then(() => log.push("after finally"));
  await first.then(() => log.push(1)).then(() => log.push(2)).then(() => log.push(3)).then(() => log.push(4));
  same(log, ["finally", 1, 2, "adopted", 3, "after finally", 4]);
});

test("combinators", async () => {
  const fail = (reason) => Promise.reject(reason);
  same(await Promise.all([1.5, Promise.resolve("b")]), [1.5, "b"]);
  same(await Promise.allSettled([1, fail(2)]), [{ status: "fulfilled", value: 1 }, { status: "rejected", reason: 2 }]);
  same(await Promise.any([fail(1), fail(2)]).catch((error) => error.errors), [1, 2]);
  same(await Promise.race([new Promise(() => {}), 3]), 3);
});

test("iterator helpers are lazy and close their source", () => {
  let closed = false;
  function* naturals() {
    try {
      for (let n = 0; ; n++) yield n;
    } finally {
      closed = true;
    }
  }
  same(naturals().drop(1).filter((n) => n % 2).flatMap((n) => [n, -n]).map(String).take(3).toArray(), ["1", "-1", "3"]);
  same(closed, true);
});

test("disposal goes backwards and keeps every error", async () => {
  const log = [];
  const stack = new AsyncDisposableStack();
  stack.defer(() => { throw "first"; });
  stack.use({ [Symbol.dispose]: () => log.push("sync") });
  stack.adopt("async", async (name) => { log.push(name); throw "second"; });
  const error = await stack.disposeAsync().catch((error) => error);
  same([log, error.error, error.suppressed, stack.disposed], [["async", "sync"], "first", "second", true]);
});
