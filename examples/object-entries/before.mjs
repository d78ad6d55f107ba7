// Object.entries makes an array, and another for each property.
/** @type {Record<string, number>[]} */
const towns = Array.from({ length: 200 }, (_, i) => ({ wood: i, stone: 2 * i, grain: 3 * i }));

export function turn() {
  for (let i = 0; i < towns.length; i++) {
    const stock = towns[i];
    for (const [good, amount] of Object.entries(stock)) stock[good] = (amount + 7) % 1000;
  }
}

export function output() {
  return towns;
}
