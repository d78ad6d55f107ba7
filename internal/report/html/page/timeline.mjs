// Connects the timeline's charts to the state, the keyboard and the buttons.

import { createCharts, drawChart } from "./charts.mjs";
import { createElement, findElement } from "./dom.mjs";
import { getVisibleInterval, getWidth, scaleZoom, selectTurns } from "./navigation.mjs";
import { handlePointers } from "./pointer.mjs";
import { getKeyHistoryMode, state, watchState } from "./state.mjs";
import { describeInterval, extent, findStep, mainRun } from "./steps.mjs";
import { canFilterByTurn } from "./view.mjs";

/** @typedef {import("./state.mjs").Interval} Interval */

/** Page Up and Page Down move by this share of the visible width. */
const PAGE_FRACTION = 0.1;

/**
 * Returns the index of the step that a key moves to from the selection, or undefined for another key.
 * @param {string} key
 */
function findKeyTarget(key) {
  const visible = getVisibleInterval();
  const start = Math.max(visible.from, Math.min(mainRun.edges[mainRun.warmupStepCount], visible.to - 1));
  const { from, to } = state.turns ?? { from: start, to: start };
  const stride = Math.max(1, PAGE_FRACTION * getWidth(visible));
  const first = findStep(mainRun, from);
  return new Map([
    ["ArrowLeft", from > mainRun.edges[first] ? first : Math.max(first - 1, 0)],
    ["ArrowRight", findStep(mainRun, to)],
    ["PageUp", findStep(mainRun, from - stride)],
    ["PageDown", findStep(mainRun, to + stride)],
    ["Home", 0],
    ["End", mainRun.steps.length - 1],
  ]).get(key);
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [target, mode] = [findKeyTarget(event.key), getKeyHistoryMode(event)];
  if (target !== undefined) {
    const [from, to] = [mainRun.edges[target], mainRun.edges[target + 1]];
    const kept = event.shiftKey ? state.turns : null;
    selectTurns({ from: Math.min(from, kept?.from ?? from), to: Math.max(to, kept?.to ?? to) }, mode);
  } else if (event.key === "+" || event.key === "=") scaleZoom(0.5, mode);
  else if (event.key === "-") scaleZoom(2, mode);
  else if (event.key === "Escape") selectTurns(null, "push", { zoom: null });
  else return;
  event.preventDefault();
}

export function showTimeline() {
  if (!(extent.from < extent.to)) return;
  findElement("#timeline").hidden = false;
  const hint = `${canFilterByTurn ? "Click or drag to select turns." : "Drag to zoom."} Point at the chart to read it.`;
  const charts = createCharts();
  const highlights = charts.map(({ plot }) => plot.over.appendChild(createElement("div", "highlight")));

  /** @param {Interval | null} dragged */
  function drawSelection(dragged) {
    const [selected, visible] = [dragged ?? state.turns, getVisibleInterval()];
    const [from, to] = selected ? [Math.max(selected.from, visible.from), Math.min(selected.to, visible.to)] : [0, 0];
    for (const highlight of highlights) {
      highlight.hidden = from >= to;
      highlight.style.setProperty("--left", `${(100 * (from - visible.from)) / getWidth(visible)}%`);
      highlight.style.setProperty("--width", `${(100 * (to - from)) / getWidth(visible)}%`);
    }
  }
  const showReadout = () => (findElement("#step").textContent = state.turns && !canFilterByTurn ? describeInterval(state.turns) : hint);
  const drawCharts = () => charts.forEach((chart) => drawChart(chart, getVisibleInterval()));

  for (const chart of charts) handlePointers(chart, drawSelection);
  findElement("#charts").addEventListener("keydown", handleKey);
  findElement("#charts").addEventListener("pointerleave", showReadout);
  findElement("#zoom-in").addEventListener("click", () => scaleZoom(0.5));
  findElement("#zoom-out").addEventListener("click", () => scaleZoom(2));
  findElement("#zoom-reset").addEventListener("click", () => scaleZoom(Infinity));
  addEventListener("resize", drawCharts);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);

  watchState(["zoom", "theme"], drawCharts);
  watchState(["turns", "zoom"], () => drawSelection(null));
  watchState(["turns"], showReadout);
}
