import { Vector3 } from 'three';

export interface Bird {
  position: Vector3;
  velocity: Vector3;
}

const SPEED = 12;

export function createFlock(count: number): Bird[] {
  return Array.from({ length: count }, (_, i) => ({
    position: new Vector3().setFromSphericalCoords(20, i, i * 2.4),
    velocity: new Vector3().setFromSphericalCoords(SPEED, i * 0.7, i),
  }));
}

/** Each bird turns towards the one ahead of it. Every step of the arithmetic makes a new vector. */
export function steer(flock: Bird[], seconds: number): void {
  for (let i = 0; i < flock.length; i++) {
    const bird = flock[i];
    const pull = flock[(i + 1) % flock.length].position.clone().sub(bird.position);
    bird.velocity = bird.velocity.clone().addScaledVector(pull, seconds).setLength(SPEED);
    bird.position = bird.position.clone().addScaledVector(bird.velocity, seconds);
  }
}

const scratch = new Vector3();

/** The same arithmetic, in vectors that already exist. */
export function steerInPlace(flock: Bird[], seconds: number): void {
  for (let i = 0; i < flock.length; i++) {
    const bird = flock[i];
    const pull = scratch.subVectors(flock[(i + 1) % flock.length].position, bird.position);
    bird.velocity.addScaledVector(pull, seconds).setLength(SPEED);
    bird.position.addScaledVector(bird.velocity, seconds);
  }
}
