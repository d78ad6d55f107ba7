// 400 kB a turn, then from turn 1,000 on a tenth of that.
const kept = [null];
exports.turn = function settle(_, index) {
  for (let i = index < 1000 ? 0 : 9000; i < 10_000; i++) kept[0] = { from: i, to: i };
};
