// Each turn allocates the next state. Its bytes are outside the heap, where most tools miss them.
const CELLS = 4096;
let heat = Float64Array.from({ length: CELLS }, (_, i) => i % 100);

export function turn() {
  const next = new Float64Array(CELLS);
  for (let i = 0; i < CELLS; i++) next[i] = (heat[i] + heat[(i + 1) % CELLS]) / 2;
  heat = next;
}

export function output() {
  return heat;
}
