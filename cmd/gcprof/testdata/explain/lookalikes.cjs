// Lines whose garbage has the size, or the form, of another cause's.
const units = Array.from({ length: 500 }, (_, i) => ({ x: i + 0.5, range: 0.5 }));
const [kept, prices] = [[null], new Map()];
const systems = [
  () => { for (const unit of units) unit.x = 100 * Math.random(); },
  () => { for (let i = 0, h = 1n; i < 200; i++) kept[0] = h = (h * 6364136223846793005n + 1n) % 170141183460469231731687303715884105727n; },
  () => { for (let i = 0; i < 500; i++) prices.set(i, units[i].x * 2); },
  () => { kept[0] = units.map((unit, i) => ({ unit, i })); },
  () => { for (const unit of units) unit.range = Math.hypot(unit.x, 2.5); },
  (row = kept) => {
    kept[0] = units.some(() => !row);
    let text = '';
    for (let i = 0; i < 500; i++) text += i & 1 ? '#' : '.';
    kept[0] = text;
  },
];
exports.turn = () => {
  for (const system of systems) system();
};
