// Required before a Deno program's main module, which it holds back until deno.cjs says that gcprof is measuring.
// Deno's own --inspect-wait does not wait for a debugger that has connected already.
'use strict';

const DETACH_TIMEOUT_MS = 120_000; // should gcprof have been killed

(function gcprof$awaitStart() {
  const started = new Int32Array(new SharedArrayBuffer(4));
  Object.defineProperty(globalThis, 'gcprof$start', { configurable: true, value: () => (started[0] = 1) });
  for (let waited = 0; started[0] === 0 && waited < DETACH_TIMEOUT_MS; waited++) Atomics.wait(started, 0, 0, 1);
})();
