// The changes of state that select and zoom on the timeline.

import { setState, state } from "./state.mjs";
import { extent } from "./steps.mjs";

/** @typedef {import("./state.mjs").Interval} Interval */
/** @typedef {import("./state.mjs").HistoryMode} HistoryMode */

const MIN_ZOOM_WIDTH = 4;

/** @param {Interval} interval */
export const getWidth = ({ from, to }) => to - from;
/** @param {Interval} interval */
export const getCentre = ({ from, to }) => (from + to) / 2;

/**
 * Returns a zoom that lies within the runs, or null if it covers them.
 * @param {number} x a value that the zoom shows
 * @param {number} width
 * @param {number} [fraction] the position of x, as a fraction of the width
 * @returns {Interval | null}
 */
export function createZoom(x, width, fraction = 0.5) {
  width = Math.max(Math.round(width), MIN_ZOOM_WIDTH);
  if (width >= getWidth(extent)) return null;
  const from = Math.round(Math.max(extent.from, Math.min(x - fraction * width, extent.to - width)));
  return { from, to: from + width };
}

/** Returns the part of the x axis that is shown. */
export const getVisibleInterval = () => (state.zoom && createZoom(getCentre(state.zoom), getWidth(state.zoom))) ?? extent;

/**
 * Selects an interval, and pans to it if it is not visible. The chosen site and box are
 * reset, so that the source shows the largest site of the new selection.
 * @param {Interval | null} turns
 * @param {HistoryMode} [mode]
 * @param {Partial<import("./state.mjs").State>} [otherChanges]
 */
export function selectTurns(turns, mode, otherChanges = {}) {
  const visible = getVisibleInterval();
  const isHidden = turns && (turns.to <= visible.from || turns.from >= visible.to);
  setState({ turns, site: null, box: null, zoom: isHidden ? createZoom(getCentre(turns), getWidth(visible)) : state.zoom, ...otherChanges }, mode);
}

/**
 * Multiplies the visible width by factor, around the selection if there is one.
 * @param {number} factor
 * @param {HistoryMode} [mode]
 */
export function scaleZoom(factor, mode) {
  const visible = getVisibleInterval();
  let width = factor * getWidth(visible);
  // Zooming in goes straight to a selected range that is narrower.
  if (factor < 1 && state.turns && getWidth(state.turns) > MIN_ZOOM_WIDTH) width = Math.min(width, 1.2 * getWidth(state.turns));
  setState({ zoom: createZoom(getCentre(state.turns ?? visible), width) }, mode);
}
