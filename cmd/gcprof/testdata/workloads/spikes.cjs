// 2 MB on one turn in forty.
const kept = [null];
function replan() {
  for (let i = 0; i < 50_000; i++) kept[0] = { from: i, to: i };
}
exports.turn = (_, index) => {
  if (index % 40 === 7) replan();
};
