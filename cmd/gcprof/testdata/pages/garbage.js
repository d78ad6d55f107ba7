// With pointer compression, an object of two small integers is 20 bytes and a boxed number 12.
export const kept = new Array(64).fill(null);

export function makePoints(count) {
  for (let i = 0; i < count; i++) kept[i & 63] = { x: i, y: i };
}

export function makeNumbers(count) {
  for (let i = 0; i < count; i++) kept[i & 63] = i + 0.5;
}
