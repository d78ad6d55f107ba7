// Prints how many tiles the scalar wrapper colours differently from the function that it replaced.
import { isDeepStrictEqual } from 'node:util';
import { setup, turn } from '../before.mjs';
import { colourTile as wrapper } from '../lessons/colour-columns.mjs';
import { colourTile as original } from '../lessons/colour-scalars.mjs';

const state = setup();
turn(state, 0);
const { height, level, flow, temperature, vegetation, slopeX, slopeY } = state.world;
const rows = Array.from(height, (_, i) => [height, level, flow, temperature, vegetation, slopeX, slopeY].map((column) => column[i]));
const different = rows.filter((row) => !isDeepStrictEqual(wrapper(...row), original(...row)));
console.log(JSON.stringify({ tiles: rows.length, different: different.length }));
