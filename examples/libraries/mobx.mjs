// Observable state with MobX, whose objects and arrays are proxies: each turn changes stock levels, and a reaction sums them.
import { autorun, observable, runInAction } from 'mobx';

export function setup() {
  const depots = observable(Array.from({ length: 100 }, (_, id) => ({ id, stock: id })));
  const state = { depots, total: 0 };
  autorun(() => (state.total += depots.reduce((sum, depot) => sum + depot.stock, 0)));
  return state;
}

/** @param {ReturnType<typeof setup>} state @param {number} index */
export function turn({ depots }, index) {
  runInAction(() => {
    for (let i = index % 2; i < depots.length; i += 2) depots[i].stock = (depots[i].stock + 3) % 50;
    depots[index % depots.length] = { id: index, stock: 1 };
  });
}

/** @param {ReturnType<typeof setup>} state */
export const output = (state) => state.total;
