// 2D rigid bodies on planck (Box2D): boxes in a drum that a motor keeps turning.
import { Box, RevoluteJoint, World } from 'planck';

export function setup() {
  const world = new World({ gravity: { x: 0, y: -10 }, allowSleep: false });
  const drum = world.createDynamicBody();
  for (const side of [-4, 4]) {
    drum.createFixture(new Box(0.5, 4.5, { x: side, y: 0 }), 5);
    drum.createFixture(new Box(4.5, 0.5, { x: 0, y: side }), 5);
  }
  const motor = { enableMotor: true, motorSpeed: 0.5, maxMotorTorque: 1e8 };
  world.createJoint(new RevoluteJoint(motor, world.createBody(), drum, { x: 0, y: 0 }));

  const boxes = Array.from({ length: 100 }, (_, i) => {
    const box = world.createDynamicBody({ x: 0.55 * (i % 10) - 2.5, y: 0.55 * Math.floor(i / 10) - 3.2 });
    box.createFixture(new Box(0.25, 0.25), 1);
    return box;
  });
  return { world, boxes };
}

/** @param {ReturnType<typeof setup>} state */
export function turn({ world }) {
  world.step(1 / 60);
}

/** @param {ReturnType<typeof setup>} state */
export function output({ boxes }) {
  return boxes.map((box) => [box.getPosition().x, box.getPosition().y, box.getAngle()]);
}
