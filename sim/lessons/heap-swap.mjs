/** A binary heap of cells that pops the one with the lowest key first. */
export class Heap {
  /** @param {Float64Array} keys the key of each cell, which must not change while it is queued */
  constructor(keys) {
    this.keys = keys;
    this.cells = new Int32Array(keys.length);
    this.size = 0;
  }

  /** @param {number} cell */
  push(cell) {
    const { keys, cells } = this;
    let at = this.size++;
    cells[at] = cell;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (keys[cells[parent]] <= keys[cells[at]]) break;
      swap(cells, at, parent);
      at = parent;
    }
  }

  pop() {
    const { keys, cells } = this;
    const lowest = cells[0];
    const size = --this.size;
    cells[0] = cells[size];
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && keys[cells[child + 1]] < keys[cells[child]]) child++;
      if (keys[cells[at]] <= keys[cells[child]]) break;
      swap(cells, at, child);
      at = child;
    }
    return lowest;
  }
}

/**
 * @param {Int32Array} cells
 * @param {number} a
 * @param {number} b
 */
function swap(cells, a, b) {
  const held = cells[a];
  cells[a] = cells[b];
  cells[b] = held;
}
