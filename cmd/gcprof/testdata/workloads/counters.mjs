// Prints a workload's bytes per turn by V8's counters alone, with no gcprof: node counters.mjs FILE WARMUP TURNS
import { pathToFileURL } from 'node:url';
import v8 from 'node:v8';

const [file, warmup, turns] = process.argv.slice(2);
const workload = await import(pathToFileURL(file));
const state = await workload.setup?.();
// As in gcprof, the turn is not inlined into this loop.
const turn = new Proxy(workload.turn, {});
let index = 0;
while (index < Number(warmup)) turn(state, index++);
const profiler = new v8.GCProfiler();
profiler.start();
let bytes = -v8.getHeapStatistics().used_heap_size;
while (index < Number(warmup) + Number(turns)) turn(state, index++);
bytes += v8.getHeapStatistics().used_heap_size;
for (const { beforeGC, afterGC } of profiler.stop().statistics) bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
console.log(bytes / Number(turns));
