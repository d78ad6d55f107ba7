// 64 typed-array views a turn, and nothing off the heap.
const grid = new Uint8Array(64 * 64);
const kept = [null];
exports.turn = function rows() {
  for (let y = 0; y < 64; y++) kept[0] = grid.subarray(64 * y, 64 * y + 64);
};
