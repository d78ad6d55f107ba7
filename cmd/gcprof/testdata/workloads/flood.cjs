// 20 MB a turn, which takes several collections.
const kept = [null];
exports.turn = function flood() {
  for (let i = 0; i < 500_000; i++) kept[0] = { from: i, to: i };
};
