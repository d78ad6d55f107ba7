// Größe 🌍: text outside ASCII moves byte columns away from V8's.
export const label = "Größe 🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍🌍";

export class Particle {
  trail: number[];

  rename(a: string, b: string, c: string): string[] {
    return [a, b, c, label];
  }

  constructor(size: number) {
    this.trail = new Array(size).fill(0);
  }

  get copy(): number[] {
    return this.trail.slice();
  }
}

export function makeWake(size: number): number[] {
  return new Array(size).fill(1);
}

export const makeSpray = (size: number): number[] => {
  return new Array(size).fill(2);
};
