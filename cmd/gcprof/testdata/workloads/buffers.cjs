// 65,536 bytes a turn outside the heap.
const kept = [null];
exports.turn = function snapshot() {
  kept[0] = new Float32Array(16384);
};
