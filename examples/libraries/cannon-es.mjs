// 3D rigid bodies on cannon-es: stacks of boxes and loose spheres on the ground. Nothing is
// allowed to sleep, so every contact is solved every turn.
import { Body, Box, Plane, Sphere, Vec3, World } from 'cannon-es';

export function setup() {
  const world = new World({ gravity: new Vec3(0, 0, -9.82), allowSleep: false });
  world.addBody(new Body({ mass: 0, shape: new Plane() }));
  for (let i = 0; i < 16; i++) {
    const [x, y] = [4 * (i % 4), 4 * Math.floor(i / 4)];
    for (const z of [0.5, 1.5]) {
      world.addBody(new Body({ mass: 1, shape: new Box(new Vec3(0.5, 0.5, 0.5)), position: new Vec3(x, y, z) }));
    }
    world.addBody(new Body({ mass: 1, shape: new Sphere(0.5), position: new Vec3(x + 2, y + 2, 0.5) }));
  }
  return world;
}

/** @param {World} world */
export function turn(world) {
  world.step(1 / 60);
}

/** @param {World} world */
export function output(world) {
  return world.bodies.map(({ position, quaternion }) => [...position.toArray(), ...quaternion.toArray()]);
}
