// Spreading an array of doubles into arguments copies it, and boxes each one.
const heights = Array.from({ length: 2048 }, (_, i) => i + 0.5);
const peaks = new Float64Array(64);

/** @param {unknown} _ @param {number} time */
export function turn(_, time) {
  heights[time % heights.length] += 40.25;
  peaks[time % peaks.length] = Math.max(...heights);
}

export function output() {
  return peaks;
}
