// Each turn: 100 objects by a helper that V8 inlines, an 8 kB buffer if asked, and every twentieth turn an array
// large enough for a page of its own, since the heap counters include what a smaller one leaves unused of a shared page.
const kept = Array(101).fill(null);
const clean = process.argv.includes('clean');
const offHeap = process.argv.includes('off-heap');

const pair = (a, b) => ({ a, b });

function spawn(index) {
  for (let i = 0; i < 100; i++) kept[i] = pair(index, i);
}

class Clock {
  ticks = 0;
  tick() {
    this.ticks++;
  }
}
const clock = new Clock();

// function retired() {}
exports.turn = (_, index) => {
  clock.tick();
  if (offHeap) kept[100] = new Float64Array(1000);
  if (clean) return;
  spawn(index);
  if (index % 20 === 0) kept[100] = Array(20_000).fill(0);
};
