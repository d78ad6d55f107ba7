// Two arrays take turns.
const CELLS = 4096;
let heat = Float64Array.from({ length: CELLS }, (_, i) => i % 100);
let spare = new Float64Array(CELLS);

export function turn() {
  const next = spare;
  for (let i = 0; i < CELLS; i++) next[i] = (heat[i] + heat[(i + 1) % CELLS]) / 2;
  spare = heat;
  heat = next;
}

export function output() {
  return heat;
}
