// An array that gives its storage away and grows it again, about 29 kB a turn.
const queue = [];
exports.turn = function requeue() {
  queue.length = 0;
  for (let i = 0; i < 1000; i++) queue.push(i);
};
