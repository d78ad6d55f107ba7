// Never yields to the event loop until a client stops it.
function flood() {
  for (let i = 0; i < 10_000; i++) globalThis.last = { i };
}
for (globalThis.turns = 0; !globalThis.stopped; globalThis.turns++) flood();
