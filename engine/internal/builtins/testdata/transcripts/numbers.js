/* oxlint-disable no-new-native-nonconstructor -- the error is what is compared */
const draws = [
  () => random(2e9) / 2 ** random(40),
  () => random(4000) / 8,
  () => random(1e6) * 5 * 10 ** random(16),
  () => random(1e9) / 10 ** random(12),
  () => new Float64Array(Uint32Array.of(random(2 ** 32), random(2 ** 32)).buffer)[0],
  () => pick([0, NaN, Infinity, 1e21, 999.9995, 0.5, 9.5, 1.005, 5e-324, 2 ** 53, 1e-7, 0.000001]),
];

repeatedly(1500, () => {
  const x = pick(draws)() * pick([1, 1, -1]);
  const digits = pick([random(5), random(5), random(22), random(104) - 1, undefined]);
  note((n, d) => n.toFixed(d), x, digits);
  note((n, d) => n.toExponential(d), x, digits);
  note((n, d) => n.toPrecision(d), x, digits);
  note((n, radix) => n.toString(radix), x, random(38));
  note((n) => n.toLocaleString('en-US'), x);
  note((n, d) => n.toLocaleString('en-US', { maximumFractionDigits: d }), x, random(6));
  note((n, d) => n.toLocaleString('en-US', { minimumFractionDigits: d }), x, random(6));
  note(BigInt, x);
  note(BigInt.asIntN, random(70), BigInt(random(2 ** 40) - 2 ** 39) << BigInt(random(40)));
  note(BigInt.asUintN, random(70), BigInt(random(2 ** 40) - 2 ** 39));

  const text = several(2, [' ', '-', '+', '\u2003', '0x']) + several(pick([5, 30]), [...'0112345789012', '.', 'e', 'e-', 'f', 'Infinity', '_']);
  note(parseFloat, text);
  note(parseInt, text, pick([undefined, 10, 16, 2, random(38)]));
  note(parseInt, several(30, [...'0123456']), 7 + random(30));
});

note(() => (12345678901234567890n).toLocaleString('en-US'));
for (const type of [Number, Boolean, BigInt, String]) note(() => type.prototype.valueOf.call({}));
note(() => new BigInt(1));
note(() => BigInt.asUintN(2 ** 40, -1n));
note(() => BigInt.asUintN(-1, 1n));
