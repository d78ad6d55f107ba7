// Answers each line of JSON on stdin, {keys, steps}, with what both heaps did.
// A step is a cell to push, or -1 to pop.
import { createInterface } from 'node:readline';
import { countWrites } from '../count-writes.mjs';
import { Heap as HoleHeap } from '../lessons/heap-hole.mjs';
import { Heap as SwapHeap } from '../lessons/heap-swap.mjs';

function play(Heap, { keys, steps }) {
  const heap = new Heap(Float64Array.from(keys));
  const popped = [];
  const writes = countWrites(heap, () => {
    for (const step of steps) {
      if (step < 0) popped.push(heap.pop());
      else heap.push(step);
    }
  });
  return { popped, writes };
}

for await (const line of createInterface({ input: process.stdin })) {
  const game = JSON.parse(line);
  console.log(JSON.stringify({ swap: play(SwapHeap, game), hole: play(HoleHeap, game) }));
}
