// Runs timed.mjs with no profiler, or under one of gcprof's peers: node peer.mjs plain|v8|datadog
import { createRequire } from 'node:module';
import v8 from 'node:v8';
import { setup, turn, turns, warmup } from './timed.mjs';

/** The default of both peers. */
const SAMPLE_INTERVAL = 512 << 10;

/** Each starts a profiler, and returns what fetches its profile. @type {Record<string, () => Promise<() => unknown>>} */
const peers = {
  plain: async () => () => {},
  again: async () => () => {}, // beside plain, it shows the noise
  async v8() {
    const handle = /** @type {any} */ (v8).startHeapProfile({ sampleInterval: SAMPLE_INTERVAL, includeObjectsCollectedByMinorGC: true, includeObjectsCollectedByMajorGC: true });
    return () => handle.stop();
  },
  async datadog() {
    const { heap } = createRequire(import.meta.url)('@datadog/pprof');
    heap.start(SAMPLE_INTERVAL, 64, true);
    return () => heap.profile();
  },
};

// As under gcprof, the turn is not inlined into the loop that calls it.
const call = new Proxy(turn, {});
const state = setup?.();
let index = 0;
while (index < warmup) call(state, index++);
const fetchProfile = await peers[process.argv[2]]();
while (index < warmup + turns) call(state, index++);
await fetchProfile();
