// 2D rigid bodies on matter-js: boxes and pentagons in a pen, in a whirlpool that never lets them rest.
import Matter from 'matter-js';

const { Bodies, Body, Composite, Engine } = Matter;

export function setup() {
  const engine = Engine.create({ gravity: { y: 0 } });
  const fixed = { isStatic: true };
  const walls = [
    Bodies.rectangle(200, -100, 800, 200, fixed),
    Bodies.rectangle(200, 500, 800, 200, fixed),
    Bodies.rectangle(-100, 200, 200, 800, fixed),
    Bodies.rectangle(500, 200, 200, 800, fixed),
  ];
  const bodies = Array.from({ length: 100 }, (_, i) => {
    const [x, y] = [20 + 40 * (i % 10), 20 + 40 * Math.floor(i / 10)];
    return i % 2 ? Bodies.rectangle(x, y, 24, 24) : Bodies.polygon(x, y, 5, 15);
  });
  Composite.add(engine.world, [...walls, ...bodies]);
  return { engine, bodies };
}

/** @param {ReturnType<typeof setup>} state */
export function turn({ engine, bodies }) {
  for (const body of bodies) {
    const inwardX = 200 - body.position.x;
    const inwardY = 200 - body.position.y;
    Body.applyForce(body, body.position, { x: 4e-6 * inwardX + 5e-7 * inwardY, y: 4e-6 * inwardY - 5e-7 * inwardX });
  }
  Engine.update(engine, 1000 / 60);
}

/** @param {ReturnType<typeof setup>} state */
export function output({ bodies }) {
  return bodies.map(({ position, angle }) => [position.x, position.y, angle]);
}
