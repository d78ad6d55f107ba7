// The surroundings of the random programs in generate_test.go.
/* exported exercise, risky, closing, floats, ints, shapes */
var seen, later, point, list, floats, ints, shapes;

function log(...values) {
  seen.push(values.map((value) => (typeof value === 'object' && value ? 'object' : typeof value + (Object.is(value, -0) ? '-0' : value))).join());
  return values[0];
}

var noisy = { valueOf: () => log(1.5), toString: () => log('noisy') };

function risky(value) {
  if (value === 1 || value === true) throw value;
  return value;
}

function* closing() {
  try {
    yield 0.25;
    yield undefined;
    yield 2;
  } finally {
    log('closed');
  }
}

function Point(x) {
  this.x = x;
}
Object.defineProperty(Point.prototype, 'guarded', { get() { return log(this.x); }, set(value) { this.x = log(value); } });

// exercise runs a generator to its end a few times, stopping it early once, and returns all that it did.
function exercise(program) {
  seen = [];
  for (const [first, patience] of [[1, 50], [0.5, 50], ['2', 50], [3, 1]]) {
    [later, point, list, floats, ints] = [[], new Point(1), [1, 2, 3], new Float32Array(2), new Int16Array(3)];
    shapes = [{ x: 1 }, { w: 0, x: 1.5 }, Object.create({ x: 2 }), Object.freeze({ x: 3 })];
    try {
      const running = program(first, 4, 5.5);
      for (let step = { done: false }, count = 0; !step.done; count++) {
        step = count > patience ? running.return(9) : running.next(count / 2);
        log(step.value);
      }
    } catch (error) {
      log('threw', error);
    }
    log(point.x, ...list, ...floats, ...ints, ...shapes.map((shape) => shape.x), ...later.map((read) => read()));
  }
  return seen.join(';');
}
