// A loop that allocates fast, as long as $SIZE makes it. Its three functions make 6, 3 and 1 tenths of the garbage.
const size = Number(process.env.SIZE);
/** @type {object[]} */
const latest = [{}];
const field = new Float64Array(256);

/** @param {number} i */
function work(i) {
  for (let k = 0; k < 8; k++) field[(i + k) & 255] = field[(i + 3 * k + 1) & 255] * 0.5 + k;
}
// Proxies keep the three apart, which inlining would not.
const [six, three, one] = [
  function six() {
    for (let i = 0; i < 6 * size; i++) work((latest[0] = { from: i, to: i }).from);
  },
  function three() {
    for (let i = 0; i < 3 * size; i++) work((latest[0] = { from: i, to: i }).from);
  },
  function one() {
    for (let i = 0; i < size; i++) work((latest[0] = { from: i, to: i }).from);
  },
].map((part) => new Proxy(part, {}));

export function turn() {
  six();
  three();
  one();
}
