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
    const key = keys[cell];
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (keys[cells[parent]] <= key) break;
      cells[at] = cells[parent];
      at = parent;
    }
    cells[at] = cell;
  }

  pop() {
    const { keys, cells } = this;
    const lowest = cells[0];
    const size = --this.size;
    const last = cells[size];
    const key = keys[last];
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && keys[cells[child + 1]] < keys[cells[child]]) child++;
      if (key <= keys[cells[child]]) break;
      cells[at] = cells[child];
      at = child;
    }
    cells[at] = last;
    return lowest;
  }
}
