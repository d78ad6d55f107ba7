// One line of each fate, and a history of fixed length, which is no leak.
const [brief, history, log] = [[null], new Array(1500).fill(null), []];
let now = 0;
function tick() {
  for (let i = 0; i < 2000; i++) brief[0] = { from: i, to: now };
  history[now++ % history.length] = new Array(500).fill(now);
  for (let i = 0; i < 20; i++) log.push({ from: i, to: now });
}
exports.turn = tick;
if (require.main === module) {
  (function loop() {
    for (let i = 0; i < 50; i++) tick();
    setImmediate(loop);
  })();
}
