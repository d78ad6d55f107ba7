// Floods the island with each of the two heaps, and prints one line of JSON: how often each wrote
// to its array, how long its floods took, and whether both popped the cells in the same order.
// It needs only `console` and `performance`, so it runs on any runtime.
import { Heap as HoleHeap } from './lessons/heap-hole.mjs';
import { Heap as SwapHeap } from './lessons/heap-swap.mjs';
import { countWrites } from './count-writes.mjs';
import { flood } from './world/drainage.mjs';
import { SEED, createWorld } from './world/world.mjs';

const WARM_UP_MS = 200;
const TIMED_FLOODS = 30;

/** @param {typeof SwapHeap} Heap */
function contender(Heap) {
  const world = createWorld(SEED);
  const heap = new Heap(world.level);
  return {
    world,
    /** Floods once, and returns how many milliseconds that took. */
    time() {
      const start = performance.now();
      flood(world, heap);
      return performance.now() - start;
    },
    /** Floods once, and returns how many writes that took. */
    count: () => countWrites(heap, () => flood(world, heap)),
  };
}

const swap = contender(SwapHeap);
const hole = contender(HoleHeap);

for (let spent = 0; spent < WARM_UP_MS; ) {
  spent += swap.time() + hole.time();
}

// The two take turns, so that a busy moment of the machine slows both.
const swapMs = [];
const holeMs = [];
for (let round = 0; round < TIMED_FLOODS; round++) {
  swapMs.push(swap.time());
  holeMs.push(hole.time());
}

// Counting comes last, because it throws the optimised code away.
console.log(
  JSON.stringify({
    swap: { writes: swap.count(), flood_ms: swapMs },
    hole: { writes: hole.count(), flood_ms: holeMs },
    same_order: swap.world.drainage.order.every((cell, rank) => cell === hole.world.drainage.order[rank]),
  }),
);
