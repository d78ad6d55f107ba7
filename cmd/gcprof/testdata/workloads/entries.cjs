// 500 pairs of 64 bytes a turn.
const scores = new Map(Array.from({ length: 500 }, (_, i) => [i, i]));
const sum = new Int32Array(1);
exports.turn = function rank() {
  for (const [player, score] of scores) sum[0] ^= player + score;
};
