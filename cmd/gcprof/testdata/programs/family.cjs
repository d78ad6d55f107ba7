// Makes known amounts of garbage in its main thread, two workers and two children. One of each is stopped from outside.
const { fork } = require('node:child_process');
const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');
const { litter } = require('./litter.cjs');

const role = isMainThread ? process.argv[2] : workerData;
if (role === undefined) {
  new Worker(__filename, { workerData: 'ends' });
  const worker = new Worker(__filename, { workerData: 'stays' });
  worker.on('message', () => worker.terminate());
  fork(__filename, ['ends']);
  const child = fork(__filename, ['stays']);
  child.on('message', () => child.kill());
  litter(40);
} else {
  litter(isMainThread ? 60 : 100);
  if (role === 'stays') {
    if (isMainThread) process.send('done');
    else parentPort.postMessage('done');
    setInterval(() => {}, 1000);
  }
}
