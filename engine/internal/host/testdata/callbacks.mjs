// Holds a value across each way in which the host keeps or calls JavaScript.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { runInNewContext } from 'node:vm';
import { Worker } from 'node:worker_threads';
import { made } from './a.cjs';
import data from './a.json' with { type: 'json' };

const later = (start) => new Promise((resolve) => start(resolve, { fresh: [0.5] }));
process.on('exit', () => console.log('exit'));
process.on('unhandledRejection', (reason) => console.log(reason));
Promise.reject({ reason: [1] });

console.log(made, data, await later(process.nextTick), await later(setImmediate));
console.log(await later((resolve, value) => setTimeout(resolve, 1, value)));
console.log(await readFile(new URL('a.json', import.meta.url), 'utf8'));
console.log(runInNewContext('var twice = given.concat(given); twice', { given: [{}] }));
const echo = `const threads = require('worker_threads'); threads.parentPort.postMessage(threads.workerData)`;
console.log(await once(new Worker(echo, { eval: true, workerData: new Map([['a long key', 2n]]) }), 'message'));
