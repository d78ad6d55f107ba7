// V8 computes Math.sqrt in place. Its last bit can differ from hypot's, which no unit here is near enough to notice.
const UNITS = 2048;
const x = Float64Array.from({ length: UNITS }, (_, i) => (i * 7.31) % 100);
const y = Float64Array.from({ length: UNITS }, (_, i) => (i * 3.17) % 100);
const timeInRange = new Int32Array(UNITS);

/** @param {unknown} _ @param {number} time */
export function turn(_, time) {
  for (let i = 0; i < UNITS; i++) {
    const dx = x[i] - (time % 100);
    const dy = y[i] - 50.005;
    if (Math.sqrt(dx * dx + dy * dy) < 30) timeInRange[i]++;
  }
}

export function output() {
  return timeInRange;
}
