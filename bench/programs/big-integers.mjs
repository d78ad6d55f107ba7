// BigInts of every size: a 64-bit generator, modular powers, and a fraction that grows to thousands of bits.
const PRIME = 1000000007n;

/**
 * @param {bigint} base
 * @param {bigint} exponent
 */
function power(base, exponent) {
  let result = 1n;
  for (; exponent > 0n; exponent >>= 1n, base = (base * base) % PRIME) {
    if (exponent & 1n) result = (result * base) % PRIME;
  }
  return result;
}

export const setup = () => ({ seed: 1n, total: 0n });

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  let [numerator, denominator] = [0n, 1n];
  for (let i = 0; i < 200; i++) {
    state.seed = (state.seed * 6364136223846793005n + 1442695040888963407n) & 0xffffffffffffffffn;
    const term = power(state.seed % PRIME, BigInt(i)) + 1n;
    numerator = numerator * term + denominator;
    denominator *= term;
  }
  state.total += (numerator << 64n) / denominator;
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
