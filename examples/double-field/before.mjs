// Each new vector is an object and a box for each of its doubles.
const BODIES = 2048;

class Vector {
  /** @param {number} x @param {number} y */
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}

export function setup() {
  return Array.from({ length: BODIES }, (_, i) => ({ velocity: new Vector(i + 0.5, 0.25) }));
}

/** @param {ReturnType<typeof setup>} bodies */
export function turn(bodies) {
  for (let i = 0; i < BODIES; i++) {
    const { velocity } = bodies[i];
    bodies[i].velocity = new Vector(velocity.x * 0.99 + 0.013, velocity.y * 0.99 - 0.098);
  }
}

/** @param {ReturnType<typeof setup>} bodies */
export function output(bodies) {
  return bodies.map(({ velocity }) => [velocity.x, velocity.y]);
}
