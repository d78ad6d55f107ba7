// The bar that says which turns the flame graph, the sites and the source cover.

import { findElement } from "./dom.mjs";
import { selectTurns } from "./navigation.mjs";
import { getSelectionCaveat } from "./profile.mjs";
import { setState, state, watchState } from "./state.mjs";
import { describeInterval } from "./steps.mjs";
import { canFilterByTurn, view } from "./view.mjs";

export function showScope() {
  if (!canFilterByTurn) return;
  findElement("#scope").hidden = false;
  findElement("#sides").hidden = !view.tables[0].outsideSites;
  findElement("#inside").addEventListener("click", () => setState({ outside: false, site: null, box: null }));
  findElement("#outside").addEventListener("click", () => setState({ outside: true, site: null, box: null }));
  findElement("#clear").addEventListener("click", () => {
    selectTurns(null);
    findElement("#charts").focus({ preventScroll: true });
  });
  watchState(["turns", "outside"], () => {
    const unselected = state.outside ? "Between all measured turns" : "All measured turns";
    findElement("#selection").textContent = state.turns ? describeInterval(state.turns) : unselected;
    findElement("#caveat").textContent = getSelectionCaveat();
    findElement("#clear").hidden = !state.turns;
    findElement("#inside").ariaPressed = String(!state.outside);
    findElement("#outside").ariaPressed = String(state.outside);
  });
}
