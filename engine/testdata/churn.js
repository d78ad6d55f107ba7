// Each turn makes about 10 kB of garbage of many kinds, some of which lives long enough to be promoted.
const TURNS = 10_000;
const recent = new Map();
const names = {};
const notes = new WeakMap();
let turns = 0;

function turn() {
  const bodies = Array.from({ length: 20 }, (_, i) => ({ x: i + 0.5, tags: [i, `body ${turns} of ${i}`], move: () => i }));
  recent.set(turns, bodies.map((body) => body.tags));
  recent.delete(turns - 200);
  names[`the name of turn ${turns}`] = Symbol();
  delete names[`the name of turn ${turns - 200}`];
  notes.set(bodies, new Float64Array(100));
  turns++;
}

function loop() {
  while (turns < TURNS) turn();
}
