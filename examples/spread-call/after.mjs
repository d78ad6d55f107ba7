// With two arguments, V8 computes Math.max in place.
const heights = Array.from({ length: 2048 }, (_, i) => i + 0.5);
const peaks = new Float64Array(64);

/** @param {unknown} _ @param {number} time */
export function turn(_, time) {
  heights[time % heights.length] += 40.25;
  let peak = -Infinity;
  for (let i = 0; i < heights.length; i++) peak = Math.max(peak, heights[i]);
  peaks[time % peaks.length] = peak;
}

export function output() {
  return peaks;
}
