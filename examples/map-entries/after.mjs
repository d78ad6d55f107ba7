// forEach passes the value and the key as they are.
const health = new Map(Array.from({ length: 1000 }, (_, id) => [id, id % 100]));
const byTeam = new Int32Array(8);

/** @param {number} points @param {number} id */
function tally(points, id) {
  byTeam[id & 7] += points;
}

export function turn() {
  health.forEach(tally);
}

export function output() {
  return byTeam;
}
