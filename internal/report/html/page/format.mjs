// Formats the numbers that the page computes, as package report formats them for the terminal.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, roundingMode: "halfEven" });
const integer = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} value */
export function formatBytes(value) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${threeDigits.format(value)} ${units[unit]}`;
}

/** @param {number} value */
export const formatCount = (value) => (Math.abs(value) >= 100 ? integer : threeDigits).format(value);

/** @param {number} value */
export function formatMs(value) {
  if (value >= 999.5) return `${formatCount(value / 1000)} s`;
  if (value <= 0 || value >= 0.9995) return `${formatCount(value)} ms`;
  return value >= 0.0009995 ? `${formatCount(value * 1e3)} µs` : `${formatCount(value * 1e6)} ns`;
}

/** @param {number} value a fraction of 1 */
export const formatShare = (value) => `${(100 * value).toFixed(value !== 0 && value < 0.0995 ? 1 : 0)}%`;

/** @param {number} bytes */
export const formatChange = (bytes) => (bytes < 0 ? "−" : "+") + formatBytes(Math.abs(bytes));
