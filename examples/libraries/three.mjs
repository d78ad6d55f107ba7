// Satellites on three's maths classes, written as it often is: with clone() before each operation.
import { Matrix4, Quaternion, Vector3 } from 'three';

const SATELLITES = 2000;
const STEP = 1 / 60;
const FORWARD = new Vector3(0, 0, 1);
const SCALE = new Vector3(1, 1, 1);

export function setup() {
  return Array.from({ length: SATELLITES }, (_, i) => {
    const position = new Vector3((i % 13) - 6.5, (i % 17) - 8.5, (i % 19) - 9.5).setLength(10.5 + (i % 7));
    const velocity = position.clone().cross(FORWARD).setLength(2.5);
    return { position, velocity, heading: new Quaternion(), matrix: new Matrix4() };
  });
}

/** @param {ReturnType<typeof setup>} satellites */
export function turn(satellites) {
  for (const { position, velocity, heading, matrix } of satellites) {
    const gravity = position.clone().setLength(-80 / position.lengthSq());
    velocity.add(gravity.multiplyScalar(STEP));
    position.add(velocity.clone().multiplyScalar(STEP));
    heading.copy(new Quaternion().setFromUnitVectors(FORWARD, velocity.clone().normalize()));
    matrix.compose(position, heading, SCALE);
  }
}

/** @param {ReturnType<typeof setup>} satellites */
export function output(satellites) {
  return satellites.map(({ matrix }) => matrix.elements);
}
