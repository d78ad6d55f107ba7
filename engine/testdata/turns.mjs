// Runs a workload for so many turns, and prints its output.
import { pathToFileURL } from 'node:url';

const [file, turns] = process.argv.slice(2);
const workload = await import(pathToFileURL(file).href);
const state = workload.setup?.();
for (let i = 0; i < Number(turns); i++) workload.turn(state, i);
console.log(JSON.stringify(workload.output?.(state)));
