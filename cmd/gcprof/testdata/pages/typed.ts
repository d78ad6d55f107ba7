import { kept } from './garbage.js';

interface Point {
  x: number;
  y: number;
}

function draw(): void {
  for (let i = 0; i < 10_000; i++) (kept as Point[])[i & 63] = { x: i, y: i };
  requestAnimationFrame(draw);
}

requestAnimationFrame(draw);
