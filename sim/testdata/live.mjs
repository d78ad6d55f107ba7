// Usage: node live.mjs VARIANT TURNS. Prints the digest of the output, and signs of life.
import { createHash } from 'node:crypto';
import { SEA_LEVEL } from '../world/grid.mjs';

const { setup, turn, output } = await import(`../${process.argv[2]}.mjs`);
const turns = Number(process.argv[3]);
const state = setup();
for (let day = 0; day < turns - 1; day++) turn(state, day);
const lastFrame = state.world.frame.slice();
turn(state, turns - 1);

const columns = Object.values(output(state));
const { height, flow, frame } = state.world;
console.log(
  JSON.stringify({
    digest: columns.reduce((hash, column) => hash.update(column), createHash('sha256')).digest('hex'),
    finite: columns.every((column) => column.every(Number.isFinite)),
    land: height.filter((cell) => cell > SEA_LEVEL).length,
    rivers: flow.filter((water, i) => water > 1 && height[i] > SEA_LEVEL).length,
    repainted: frame.filter((colour, i) => colour !== lastFrame[i]).length,
  }),
);
