// A ray tracer whose vectors are immutable objects.
class Vector {
  /** @param {number} x @param {number} y @param {number} z */
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
  /** @param {Vector} v */
  plus(v) {
    return new Vector(this.x + v.x, this.y + v.y, this.z + v.z);
  }
  /** @param {Vector} v */
  minus(v) {
    return new Vector(this.x - v.x, this.y - v.y, this.z - v.z);
  }
  /** @param {number} k */
  times(k) {
    return new Vector(this.x * k, this.y * k, this.z * k);
  }
  /** @param {Vector} v */
  dot(v) {
    return this.x * v.x + this.y * v.y + this.z * v.z;
  }
  get unit() {
    return this.times(1 / Math.sqrt(this.dot(this)));
  }
}

const LIGHT = new Vector(1, 2, -1).unit;

export function setup() {
  const balls = Array.from({ length: 8 }, (_, i) => ({ centre: new Vector(i - 3.5, (i % 3) - 1, 6 + (i % 2)), radius: 0.7 }));
  return { balls, brightness: 0 };
}

/**
 * @param {ReturnType<typeof setup>['balls']} balls
 * @param {Vector} origin
 * @param {Vector} direction
 * @param {number} bounces
 * @returns {number}
 */
function trace(balls, origin, direction, bounces) {
  let nearest = null;
  for (const ball of balls) {
    const offset = ball.centre.minus(origin);
    const along = offset.dot(direction);
    const clearance = ball.radius * ball.radius - offset.dot(offset) + along * along;
    if (along <= 0 || clearance < 0) continue;
    const distance = along - Math.sqrt(clearance);
    if (distance > 1e-6 && (nearest === null || distance < nearest.distance)) nearest = { ball, distance };
  }
  if (nearest === null) return 0.1;
  const point = origin.plus(direction.times(nearest.distance));
  const normal = point.minus(nearest.ball.centre).unit;
  const mirrored = direction.minus(normal.times(2 * normal.dot(direction)));
  return Math.max(0, normal.dot(LIGHT)) + (bounces > 0 ? 0.5 * trace(balls, point, mirrored, bounces - 1) : 0);
}

/** @param {ReturnType<typeof setup>} state @param {number} index */
export function turn(state, index) {
  const eye = new Vector(index / 100, 0, 0);
  for (let y = 0; y < 48; y++) {
    for (let x = 0; x < 64; x++) state.brightness += trace(state.balls, eye, new Vector(x / 64 - 0.5, y / 96 - 0.25, 0.8).unit, 3);
  }
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.brightness;
