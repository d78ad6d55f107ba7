// The list of slow and large turns. Choosing a row selects its turn on the timeline.

import { createElement, findElement } from "./dom.mjs";
import { createZoom, getCentre, getVisibleInterval, getWidth, selectTurns } from "./navigation.mjs";
import { state, watchState } from "./state.mjs";
import { extent, formatInterval } from "./steps.mjs";
import { view } from "./view.mjs";

/** @typedef {import("./state.mjs").Interval} Interval */

/** The most turns that the timeline shows around a chosen turn, so that single turns are distinguishable. */
const MAX_CONTEXT_TURN_COUNT = 1000;

/**
 * @param {Interval} turns
 * @param {boolean} outside whether to show the sites outside turns
 */
function jumpToTurns(turns, outside) {
  const width = Math.max(Math.min(getWidth(getVisibleInterval()), MAX_CONTEXT_TURN_COUNT), 1.5 * getWidth(turns));
  selectTurns(turns, "push", { zoom: createZoom(getCentre(turns), width), outside });
}

/**
 * @param {string} text
 * @param {Interval} turns
 * @param {boolean} outside
 */
function createJumpButton(text, turns, outside) {
  const button = createElement("button", "link", text);
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    jumpToTurns(turns, outside);
  });
  watchState(["turns"], () => (button.ariaCurrent = state.turns?.from === turns.from && state.turns.to === turns.to ? "true" : null));
  return button;
}

/**
 * @param {import("./view.mjs").TurnRow} turn
 * @param {string[]} columns
 */
function createRow({ index, cells, details = [], sinceTurn, isDelayed = false }, columns) {
  const button = createJumpButton(`${columns[0]} ${cells[0]}`, { from: index, to: index + 1 }, isDelayed && view.tables[0].outsideSites !== undefined);
  const figures = cells.slice(1).map((cell, i) => createElement("span", "", createElement("span", "muted", columns[i + 1]), ` ${cell}`));
  const row = createElement("li", "", createElement("p", "figures", button, ...figures), ...details.map((detail) => createElement("p", "muted", detail)));
  if (sinceTurn !== undefined) {
    const turns = { from: Math.max(sinceTurn, extent.from), to: index + 1 };
    row.append(createJumpButton(`Select ${formatInterval(turns)}, which filled the generation`, turns, false));
  }
  row.addEventListener("click", () => button.click());
  return row;
}

export function showWorstTurns() {
  if (!view.worstTurns?.rows) return;
  const { heading, columns, rows, conclusion = "" } = view.worstTurns;
  const list = createElement("ul", "", ...rows.map((row) => createRow(row, columns)));
  findElement("#worst").append(createElement("h2", "", heading), createElement("p", "conclusion", conclusion), list);
  findElement("#worst").hidden = false;
}
