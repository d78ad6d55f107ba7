// Immutable updates with Immer, whose drafts are proxies: each turn moves a quarter of the units and logs an event.
import { produce } from 'immer';

export function setup() {
  const units = Array.from({ length: 200 }, (_, id) => ({ id, health: 100, position: { x: id, y: 0 } }));
  return { world: { tick: 0, units, events: /** @type {{ tick: number }[]} */ ([]) } };
}

/** @param {ReturnType<typeof setup>} state */
export function turn(state) {
  state.world = produce(state.world, (draft) => {
    draft.tick++;
    for (let i = draft.tick % 4; i < draft.units.length; i += 4) {
      const unit = draft.units[i];
      unit.position.x += 1;
      unit.health = (unit.health + 7) % 100;
    }
    draft.events.push({ tick: draft.tick });
    if (draft.events.length > 10) draft.events.shift();
  });
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.world;
