// 300 kB a turn, and a buffer of 1,001 to 1,999 bytes, whose odd sizes hide the meter's stamps.
const kept = [null, null];
let sent = 0;
exports.turn = function send() {
  for (let i = 0; i < 7500; i++) kept[0] = { from: i, to: i };
  kept[1] = new Uint8Array(1001 + ((sent++ * 7919) % 999));
};
