// 200 kB a turn on each side of an await.
const kept = [null];
function litter() {
  for (let i = 0; i < 5000; i++) kept[0] = { from: i, to: i };
}
export async function turn() {
  litter();
  await null;
  litter();
}
