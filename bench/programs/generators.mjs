// Agents whose behaviour is a generator each, in a hierarchy of classes with private state.
import { seeded } from './random.mjs';

class Animal {
  #energy = 50;
  x = 0;
  y = 0;
  /** @param {number} change */
  feed(change) {
    return (this.#energy += change);
  }
  /** @param {number} dx @param {number} dy @param {number} steps */
  *walk(dx, dy, steps) {
    for (let i = 0; i < steps && this.feed(-1) > 0; i++) {
      this.x += dx;
      this.y += dy;
      yield { action: 'walk', cost: Math.abs(dx) + Math.abs(dy) };
    }
  }
  /** @param {(bound: number) => number} random */
  *live(random) {
    for (;;) {
      yield* this.walk(random(3) - 1, random(3) - 1, random(8));
      yield { action: 'eat', cost: this.feed(4) % 3 };
    }
  }
}

class Hare extends Animal {
  /** @param {number} dx @param {number} dy @param {number} steps */
  walk(dx, dy, steps) {
    return super.walk(2 * dx, 2 * dy, steps);
  }
}

class Tortoise extends Animal {
  /** @param {number} change */
  feed(change) {
    return super.feed(change < 0 ? change / 4 : change);
  }
}

export function setup() {
  const random = seeded(5);
  const kinds = [Animal, Hare, Tortoise];
  const lives = Array.from({ length: 600 }, (_, i) => new kinds[i % 3]().live(random));
  return { lives, costs: /** @type {Record<string, number>} */ ({ walk: 0, eat: 0 }) };
}

/** @param {ReturnType<typeof setup>} state */
export function turn({ lives, costs }) {
  for (const life of lives) {
    const { action, cost } = /** @type {{action: string, cost: number}} */ (life.next().value);
    costs[action] += cost;
  }
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.costs;
