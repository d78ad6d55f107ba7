// A closure that is passed to a call that is not inlined must really be made, with a context for what it captures.
const CELLS = 4096;
const light = new Int32Array(CELLS + 64);

/** @type {((cell: number, visit: (cell: number) => void) => void)[]} */
const neighbours = [(cell, visit) => visit(cell + 1), (cell, visit) => visit(cell + 64)];

/** @param {number} from @param {number} amount */
function shine(from, amount) {
  neighbours[from & 1](from, (cell) => {
    light[cell] += amount;
  });
}

export function turn() {
  for (let cell = 0; cell < CELLS; cell++) shine(cell, cell % 5);
}

export function output() {
  return light;
}
