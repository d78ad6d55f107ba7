// A colour is an integer, 0xRRGGBB.

export const SAND = 0xd8c690;
export const SOIL = 0x9c8a58;
export const FOREST = 0x1f6b2c;
export const ROCK = 0x7d766e;
export const SNOW = 0xf4f7fa;
export const SHALLOWS = 0x4d9fc4;
export const DEEPS = 0x14386b;
export const SHADOW = 0x101426;

/**
 * Mixes `amount` of one colour into another; an amount outside 0 to 1 counts as the nearer end.
 * @param {number} base
 * @param {number} tint
 * @param {number} amount
 */
export function blend(base, tint, amount) {
  const weight = Math.floor(256 * Math.min(Math.max(amount, 0), 1));
  const red = ((base >> 16) * (256 - weight) + (tint >> 16) * weight) >> 8;
  const green = (((base >> 8) & 255) * (256 - weight) + ((tint >> 8) & 255) * weight) >> 8;
  const blue = ((base & 255) * (256 - weight) + (tint & 255) * weight) >> 8;
  return (red << 16) | (green << 8) | blue;
}

/**
 * Three quarters as bright.
 * @param {number} colour
 */
export function dim(colour) {
  return 3 * ((colour >> 2) & 0x3f3f3f);
}

/**
 * Half as bright.
 * @param {number} colour
 */
export function darken(colour) {
  return (colour >> 1) & 0x7f7f7f;
}
