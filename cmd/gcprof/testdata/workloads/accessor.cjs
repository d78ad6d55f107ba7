// 16,384 calls a turn of an accessor that V8 cannot inline, each of which boxes its result.
const CELLS = 16384;
const depth = Float64Array.from({ length: CELLS }, (_, i) => i + 0.5);
const sum = new Float64Array(1);
const depthAt = new Proxy(function depthAt(i) {
  return depth[i];
}, {});
exports.turn = function total() {
  for (let i = 0; i < CELLS; i++) sum[0] += depthAt(i);
};
