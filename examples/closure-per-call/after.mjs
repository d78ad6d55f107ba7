// The function is declared once, and what it captured is passed along.
const CELLS = 4096;
const light = new Int32Array(CELLS + 64);

/** @type {((cell: number, visit: typeof brighten, amount: number) => void)[]} */
const neighbours = [(cell, visit, amount) => visit(cell + 1, amount), (cell, visit, amount) => visit(cell + 64, amount)];

/** @param {number} cell @param {number} amount */
function brighten(cell, amount) {
  light[cell] += amount;
}

/** @param {number} from @param {number} amount */
function shine(from, amount) {
  neighbours[from & 1](from, brighten, amount);
}

export function turn() {
  for (let cell = 0; cell < CELLS; cell++) shine(cell, cell % 5);
}

export function output() {
  return light;
}
