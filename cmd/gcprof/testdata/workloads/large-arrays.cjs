// Two of these arrays fit in a page of the young generation, and leave a quarter of it unused.
const kept = [null];
exports.turn = () => {
  for (let i = 0; i < 4; i++) kept[0] = Array(12_000).fill(0);
};
