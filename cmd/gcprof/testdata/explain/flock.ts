interface Point {
  x: number;
  y: number;
}

const last: Point[] = [];

function towards(from: number, to: number): Point {
  return { x: to - from, y: to + from };
}

export function turn(_: unknown, time: number): void {
  for (let i = 0; i < 2000; i++) last[i & 7] = towards(i, time);
}
