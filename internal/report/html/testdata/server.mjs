// The workload in docs/report.png: a game server that stutters whenever it takes a snapshot.

/** @typedef {{id: number, x: number, y: number, heading: number, inventory: string[]}} Unit */
/** @typedef {{units: Unit[], moves: object[], snapshot: string}} World */

/** @returns {World} */
export function setup() {
  const units = Array.from({ length: 6000 }, (_, id) => ({ id, x: id + 0.5, y: 0.5, heading: id / 7, inventory: ["rope", "lamp"] }));
  return { units, moves: [], snapshot: "" };
}

/** @param {World} world */
function moveUnits(world) {
  world.moves = world.units.map((unit) => {
    unit.x += Math.cos(unit.heading);
    unit.y += Math.sin(unit.heading);
    return { id: unit.id };
  });
}

/** @param {Unit} unit */
function serializeUnit(unit) {
  const position = [unit.x.toFixed(2), unit.y.toFixed(2)];
  const inventory = unit.inventory.map((name) => ({ name }));
  return JSON.stringify({ id: unit.id, position, inventory });
}

/** @param {World} world */
function takeSnapshot(world) {
  world.snapshot = world.units.map(serializeUnit).join("\n");
}

/**
 * @param {World} world
 * @param {number} index
 */
export function turn(world, index) {
  moveUnits(world);
  if (index % 60 === 59) takeSnapshot(world);
}
