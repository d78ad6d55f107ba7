// Seeded value noise. Like the rest of the world it uses only arithmetic that IEEE 754 fixes
// exactly (no Math.sin, no Math.pow), so that every runtime computes the same bits.

/**
 * A number in [0, 1) that depends on nothing but the three integers.
 * @param {number} seed
 * @param {number} x
 * @param {number} y
 */
function random(seed, x, y) {
  let bits = Math.imul(seed, 0x9e3779b1) ^ Math.imul(x, 0x85ebca6b) ^ Math.imul(y, 0xc2b2ae35);
  bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
  bits = Math.imul(bits ^ (bits >>> 12), 0x297a2d39);
  return (bits >>> 8) / 0x1000000;
}

/**
 * Eases from 0 to 1 as t goes from 0 to 1.
 * @param {number} t
 */
export function ease(t) {
  return t * t * (3 - 2 * t);
}

/**
 * Smooth noise in [0, 1), with features about one unit wide.
 * @param {number} seed
 * @param {number} x
 * @param {number} y
 */
export function noise(seed, x, y) {
  const column = Math.floor(x);
  const row = Math.floor(y);
  const across = ease(x - column);
  const down = ease(y - row);
  const upper = random(seed, column, row) * (1 - across) + random(seed, column + 1, row) * across;
  const lower = random(seed, column, row + 1) * (1 - across) + random(seed, column + 1, row + 1) * across;
  return upper * (1 - down) + lower * down;
}

/**
 * Five layers of noise, each twice as fine and half as strong as the last.
 * @param {number} seed
 * @param {number} x
 * @param {number} y
 */
export function fractalNoise(seed, x, y) {
  let sum = 0;
  for (let scale = 1; scale <= 16; scale *= 2) {
    sum += noise(seed + scale, x * scale, y * scale) / (2 * scale);
  }
  return sum;
}
