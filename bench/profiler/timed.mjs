// Wraps the workload in $WORKLOAD so that it times its own turns, the same way under every profiler. The time runs from the
// first measured turn to the last, so it includes any pause that a profiler makes, and leaves out the wait for a CPU.
import { readFileSync, readSync, writeSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

/** @type {{setup?: () => unknown, turn: (state: any, index: number) => void}} */
const workload = await import(pathToFileURL(process.env.WORKLOAD ?? '').href);
export const warmup = Number(process.env.WARMUP);
export const turns = Number(process.env.TURNS);
const times = new Float64Array(2);

export const { setup } = workload;

/** Returns the milliseconds that this thread has spent running or blocked. */
function readOwnTime() {
  const waitedNs = Number(readFileSync('/proc/thread-self/schedstat', 'latin1').split(' ')[1]);
  return performance.now() - waitedNs / 1e6;
}

/** @param {unknown} state @param {number} index */
export function turn(state, index) {
  if (index === warmup) times[0] = readOwnTime();
  workload.turn(state, index);
  if (index === warmup + turns - 1) times[1] = readOwnTime();
}

process.on('exit', () => console.error(`measured ${(times[1] - times[0]) / turns} ms a turn, ${process.resourceUsage().maxRSS} kB`));

// The benchmark pins this thread to a CPU, and then starts both runs of a pair by closing their input.
writeSync(2, `ready ${process.pid}\n`);
readSync(0, Buffer.alloc(1));
