// Mouse and touch input on the timeline: a click or a drag selects, and a pinch or Ctrl with the wheel zooms.

import { findElement } from "./dom.mjs";
import { createZoom, getCentre, getVisibleInterval, getWidth, selectTurns } from "./navigation.mjs";
import { setState } from "./state.mjs";
import { describeInterval, findStep, findSteps, mainRun } from "./steps.mjs";
import { canFilterByTurn } from "./view.mjs";

/** @typedef {import("./state.mjs").Interval} Interval */

/** A pointer that moves fewer pixels has clicked, and reaches a spike within as many. */
const TOLERANCE_PX = { mouse: 4, touch: 12 };
/** A nearby step takes a click if it is this many times as high as the one under the pointer. */
const SPIKE_RATIO = 1.5;

/**
 * @param {import("./charts.mjs").Chart} chart
 * @param {(interval: Interval | null) => void} previewSelection highlights a drag; null restores the selection
 */
export function handlePointers({ plot, measures }, previewSelection) {
  /** @type {HTMLElement} */
  const area = plot.over;
  /** @type {Map<number, number>} the clientX of each pointer that is down */
  const pointers = new Map();
  /** @type {number | null} */
  let dragStartX = null;
  /** @type {{x: number, width: number, distance: number} | null} */
  let pinch = null;

  /** @param {number} clientX */
  const toFraction = (clientX) => Math.min(Math.max((clientX - area.getBoundingClientRect().left) / area.clientWidth, 0), 1);
  /** @param {number} clientX */
  const toValue = (clientX) => getVisibleInterval().from + toFraction(clientX) * getWidth(getVisibleInterval());
  /** @param {PointerEvent} event */
  const getTolerance = (event) => TOLERANCE_PX[event.pointerType === "touch" ? "touch" : "mouse"];

  /** @param {PointerEvent} event */
  function findPointedStep(event) {
    /** @param {number} index */
    const getHeight = (index) => Math.max(...measures.map((measure) => measure.getValue(mainRun.steps[index])));
    let best = findStep(mainRun, toValue(event.clientX));
    let bestHeight = SPIKE_RATIO * getHeight(best);
    for (const index of findSteps(mainRun, { from: toValue(event.clientX - getTolerance(event)), to: toValue(event.clientX + getTolerance(event)) })) {
      if (getHeight(index) > bestHeight) [best, bestHeight] = [index, getHeight(index)];
    }
    return { from: mainRun.edges[best], to: mainRun.edges[best + 1] };
  }

  /**
   * Returns the whole steps that a drag covers, or null if the pointer has not moved far enough.
   * @param {PointerEvent} event
   */
  function getDraggedInterval(event) {
    if (dragStartX === null || Math.abs(event.clientX - dragStartX) < getTolerance(event)) return null;
    const [first, last] = [Math.min(dragStartX, event.clientX), Math.max(dragStartX, event.clientX)].map((clientX) => findStep(mainRun, toValue(clientX)));
    return { from: mainRun.edges[first], to: mainRun.edges[last + 1] };
  }

  function measurePinch() {
    const [a, b] = pointers.values();
    return { middleX: (a + b) / 2, distance: Math.max(Math.abs(a - b), TOLERANCE_PX.touch) };
  }

  /** @param {PointerEvent} event */
  function releasePointer(event) {
    pointers.delete(event.pointerId);
    if (pinch) setState({}, "replace");
    dragStartX = pinch = null;
    previewSelection(null);
  }

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    area.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.clientX);
    dragStartX = pointers.size === 1 ? event.clientX : null;
    if (pointers.size !== 2) return;
    const { middleX, distance } = measurePinch();
    pinch = { x: toValue(middleX), width: getWidth(getVisibleInterval()), distance };
  });
  area.addEventListener("pointermove", (event) => {
    if (pointers.has(event.pointerId)) pointers.set(event.pointerId, event.clientX);
    if (pinch) {
      const { middleX, distance } = measurePinch();
      return setState({ zoom: createZoom(pinch.x, (pinch.width * pinch.distance) / distance, toFraction(middleX)) }, "defer");
    }
    const dragged = getDraggedInterval(event);
    previewSelection(dragged);
    findElement("#step").textContent = describeInterval(dragged ?? findPointedStep(event));
  });
  area.addEventListener("pointerup", (event) => {
    const dragged = getDraggedInterval(event);
    if (dragged && !canFilterByTurn) setState({ zoom: createZoom(getCentre(dragged), getWidth(dragged)) });
    else if (dragStartX !== null) selectTurns(dragged ?? findPointedStep(event));
    releasePointer(event);
  });
  area.addEventListener("pointercancel", releasePointer);
  area.addEventListener("dblclick", () => selectTurns(null, "replace", { zoom: null }));
  area.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const width = getWidth(getVisibleInterval());
    const change = Math.sign(event.deltaY) * Math.max(1, Math.abs(width * Math.expm1(event.deltaY / 200)));
    setState({ zoom: createZoom(toValue(event.clientX), width + change, toFraction(event.clientX)) }, "defer");
  }, { passive: false });
}
