// Usage: SHAPE [changed]. SHAPE selects how the output holds x, which takes other values from turn 3 on if changed.
const [shape, changed] = process.argv.slice(2);

class World {
  #x;
  constructor(x) { this.#x = x; }
  get x() { return this.#x; }
}
class Body {
  constructor(x) { this.x = x; }
}

const outputs = {
  private: ({ x }) => ({ world: new World(x) }),
  iterator: ({ x }) => new Map([['a', { x }]]).values(),
  named: ({ x }) => Object.assign(new Float64Array(100), { [Symbol('total')]: x }),
  undefined: (state) => state.misspelled,
  weak: ({ x }) => ({ cache: new WeakMap([[World, x]]) }),
  partlyWeak: ({ x }) => ({ cache: new WeakMap(), x }),
  briefly: ({ index }) => ({ pending: index === 2 ? Promise.resolve() : null }),
  closure: ({ x }) => ({ read: () => x }),
  class: () => ({ bodies: [changed ? new Body(1) : { x: 1 }] }),
};

exports.setup = () => ({ x: 0, index: 0 });
exports.turn = (state, index) => {
  state.index = index;
  state.x += changed && index >= 3 ? -7 : 1;
};
exports.output = outputs[shape];
