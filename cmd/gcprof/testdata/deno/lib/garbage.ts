interface Point {
  x: number;
  y: number;
}

export const kept: (Point | null)[] = new Array(64).fill(null);

/** Each point is 40 bytes. */
export function makePoints(count: number): void {
  for (let i = 0; i < count; i++) kept[i & 63] = { x: i, y: i };
}
