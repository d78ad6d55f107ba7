// Walking a Map by its entries makes a [key, value] pair for each.
const health = new Map(Array.from({ length: 1000 }, (_, id) => [id, id % 100]));
const byTeam = new Int32Array(8);

export function turn() {
  for (const [id, points] of health) byTeam[id & 7] += points;
}

export function output() {
  return byTeam;
}
