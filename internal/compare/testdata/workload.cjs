// A workload whose arguments plant one change each.
const planted = (name) => process.argv.includes(name);
const [more, flip, blip, random, field, longer] = ['more', 'flip', 'blip', 'random', 'field', 'longer'].map(planted);
const kept = Array(103).fill(null);

exports.setup = () => {
  const state = { soil: new Float64Array(5000).fill(0.5), bodies: new Map([['a b', { at: [1, 2] }]]), noise: 0 };
  state.bodies.get('a b').world = state;
  return state;
};

exports.turn = async (state, index) => {
  for (let i = 0; i < (more ? 103 : 100); i++) kept[i] = Array(500);
  if (flip && index === 37) new Uint8Array(state.soil.buffer)[8 * 4321] ^= 1;
  if (field && index === 5) state.bodies.get('a b').extra = -0;
  if (longer && index === 0) state.bodies.get('a b').at.push(3);
  state.noise = blip && index === 20 ? -0 : random ? Math.random() : 0;
};

exports.output = async (state) => (planted('text') ? `[${state.soil}]` : state);
