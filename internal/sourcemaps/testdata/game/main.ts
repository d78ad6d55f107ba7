import { Particle, makeSpray, makeWake } from "./shapes";

interface World {
  kept: unknown[];
}

function advance(world: World): void {
  const particle = new Particle(50);
  world.kept.push(particle.copy, particle.rename("a", "b", "c"), new Particle(9));
  world.kept.push(makeWake(50), makeWake(60), makeSpray(50), makeSpray(60));
}

const world: World = { kept: [] };
advance(world);
advance(world);
// V8 forgets the file of a script that has been collected.
Object.assign(globalThis, { world, advance });
