// Symbolic differentiation over linked lists and small trees, which die young.

class Pair {
  /** @param {any} head @param {any} tail */
  constructor(head, tail) {
    this.head = head;
    this.tail = tail;
  }
}

/** @param {any} operator @param {any} left @param {any} right */
const operation = (operator, left, right) => new Pair(operator, new Pair(left, new Pair(right, null)));

/** @param {(item: any) => any} transform @param {Pair | null} list @returns {Pair | null} */
const mapList = (transform, list) => (list === null ? null : new Pair(transform(list.head), mapList(transform, list.tail)));

/** @param {any} term @param {string} variable @returns {any} */
function differentiate(term, variable) {
  if (!(term instanceof Pair)) return term === variable ? 1 : 0;
  if (term.head === 'sum') return new Pair('sum', mapList((operand) => differentiate(operand, variable), term.tail));
  const [left, right] = [term.tail.head, term.tail.tail.head];
  return operation('sum', operation('product', differentiate(left, variable), right), operation('product', left, differentiate(right, variable)));
}

/** @param {any} term @returns {{ size: number, leaves: number[] }} */
function measure(term) {
  if (!(term instanceof Pair)) return { size: 1, leaves: [1, 0] };
  const left = measure(term.tail.head);
  const right = measure(term.tail.tail.head);
  return { size: left.size + right.size + 1, leaves: [left.leaves[0] + right.leaves[0], left.leaves[0]] };
}

export const setup = () => ({ total: 0 });

/** @param {ReturnType<typeof setup>} state @param {number} index */
export function turn(state, index) {
  let term = operation('product', operation('sum', 'x', index), operation('product', 'x', operation('sum', 'y', 'x')));
  for (let order = 0; order < 5; order++) term = differentiate(term, order % 2 ? 'y' : 'x');
  state.total += measure(term).size;
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
