// The keys never change, so they are listed once.
/** @type {Record<string, number>[]} */
const towns = Array.from({ length: 200 }, (_, i) => ({ wood: i, stone: 2 * i, grain: 3 * i }));
const GOODS = Object.keys(towns[0]);

export function turn() {
  for (let i = 0; i < towns.length; i++) {
    const stock = towns[i];
    for (const good of GOODS) stock[good] = (stock[good] + 7) % 1000;
  }
}

export function output() {
  return towns;
}
