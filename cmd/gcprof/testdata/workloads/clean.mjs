export const setup = () => new Float64Array(16).fill(0.5);
export function turn(cells) {
  for (let i = 0; i < cells.length; i++) cells[i] = cells[i] * 0.5 + 0.25;
}
export const output = (cells) => cells;
