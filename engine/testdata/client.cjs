// Takes a sampling profile with chrome-remote-interface, and prints the function that allocated most.
const CDP = require('chrome-remote-interface');

async function main() {
  const client = await CDP({ host: '127.0.0.1', port: Number(process.argv[2]) });
  const { Runtime, HeapProfiler } = client;
  await Runtime.enable();
  await HeapProfiler.enable();
  await HeapProfiler.startSampling({ samplingInterval: 4096, includeObjectsCollectedByMinorGC: true, includeObjectsCollectedByMajorGC: true });
  await Runtime.runIfWaitingForDebugger();
  while (!(await Runtime.evaluate({ expression: 'globalThis.turns > 10' })).result.value);
  const { profile } = await HeapProfiler.stopSampling();
  await Runtime.evaluate({ expression: 'globalThis.stopped = true' });
  await client.close();

  const flatten = (node) => [node, ...node.children.flatMap(flatten)];
  const [{ callFrame }] = flatten(profile.head).sort((a, b) => b.selfSize - a.selfSize);
  console.log(callFrame.functionName, callFrame.lineNumber, profile.samples.length > 100);
}

main();
