// The sift carries a hole: one write for each level, and one at the end. The comparisons are the
// same, so ties leave the heap in the same order.
const EVENTS = 16384;

/**
 * Moves the event at the root down to its place.
 * @param {Int32Array} heap
 * @param {Float64Array} due
 */
function siftDown(heap, due) {
  const event = heap[0];
  let at = 0;
  for (let child = 1; child < EVENTS; child = 2 * at + 1) {
    if (child + 1 < EVENTS && due[heap[child + 1]] < due[heap[child]]) child++;
    if (due[event] <= due[heap[child]]) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = event;
}

export function setup() {
  return {
    heap: Int32Array.from({ length: EVENTS }, (_, event) => event),
    due: new Float64Array(EVENTS),
    fired: new Int32Array(EVENTS),
  };
}

/** @param {ReturnType<typeof setup>} state */
export function turn({ heap, due, fired }) {
  for (let i = 0; i < EVENTS; i++) {
    const event = heap[0];
    fired[i] = event;
    due[event] += 1 + ((event + i) % 13);
    siftDown(heap, due);
  }
}

/** @param {ReturnType<typeof setup>} state */
export function output({ due, fired }) {
  return { due, fired };
}
