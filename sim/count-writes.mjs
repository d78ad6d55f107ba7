/**
 * Counts the stores into a heap's array during `work`, so that the heaps need no counter of their own.
 * @param {{ cells: Int32Array }} heap
 * @param {() => void} work
 */
export function countWrites(heap, work) {
  const { cells } = heap;
  let writes = 0;
  heap.cells = new Proxy(cells, {
    set(target, index, cell) {
      writes++;
      return Reflect.set(target, index, cell);
    },
  });
  work();
  heap.cells = cells;
  return writes;
}
