const kept = [null];
// Each object is 40 bytes.
exports.litter = function litter(megabytes) {
  for (let i = 0; i < megabytes * 25_000; i++) kept[0] = { from: i, to: i };
};
