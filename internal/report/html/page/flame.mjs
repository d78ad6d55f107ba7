// The flame graph, drawn downwards from the root. Its boxes are buttons, so that
// keyboards and screen readers reach them.

import { buildCallTree, hasClearChange } from "./calltree.mjs";
import { createElement, findElement, showLegend } from "./dom.mjs";
import { formatBytes, formatChange, formatShare } from "./format.mjs";
import { getTurnFilter, PROFILE_INPUTS } from "./profile.mjs";
import { matchFrames } from "./search.mjs";
import { revealSource } from "./source.mjs";
import { setState, state, watchState } from "./state.mjs";
import { amountSuffix, getFrameLocation, getFrameName, view } from "./view.mjs";

/** @typedef {import("./calltree.mjs").Call} Call */

const ROW_HEIGHT = 22;
/** Boxes below this share of the width are not drawn until a zoom widens them. */
const MIN_BOX_WIDTH = 0.002;
const MIN_LABELLED_WIDTH = 0.03;

/** @param {Call} call */
function getColour(call) {
  if (view.compared) {
    if (!hasClearChange(call)) return "var(--caller)";
    const change = (call.bytes - call.before) / (Math.max(call.bytes, call.before) || 1);
    return `color-mix(in oklab, var(--${change > 0 ? "more" : "less"}) ${100 * Math.sqrt(Math.abs(change))}%, var(--caller))`;
  }
  const kind = call.ownNumberBytes > call.ownBytes / 2 ? "numbers" : "objects";
  return `color-mix(in oklab, var(--${kind}) ${100 * Math.sqrt(call.ownBytes / (call.bytes || 1))}%, var(--caller))`;
}

export class FlameGraph {
  /** @type {Call[]} */
  #calls = [];
  /** @type {boolean[] | null} by frame */
  #matches = null;
  /** @type {Map<Call, HTMLButtonElement>} */
  #buttons = new Map();
  /** @type {Call[][]} the boxes drawn in each row, from the left */
  #rows = [];

  constructor() {
    if (view.compared) showLegend("#flame", [["less", "less garbage"], ["caller", "no clear change"], ["more", "more"]]);
    else showLegend("#flame", [["numbers", "makes HeapNumbers"], ["objects", "other garbage"], ["caller", "only calls"]]);
    watchState(PROFILE_INPUTS, () => (this.#calls = buildCallTree()));
    watchState([...PROFILE_INPUTS, "search", "box"], () => this.#draw());
  }

  /** Returns the zoomed box, or the root if that box has no bytes in the selection. */
  #getZoomed() {
    const call = this.#calls[state.box ?? 0];
    return call?.width > 0 ? call : this.#calls[0];
  }

  /** Returns the frames of the zoomed box and its callers, innermost first. The root has none. */
  getZoomedFrames() {
    const frames = [];
    for (let call = this.#getZoomed(); call.parent && frames.length < state.depth; call = call.parent) frames.push(call.frame);
    return frames;
  }

  #draw() {
    const [root, zoomed, container] = [this.#calls[0], this.#getZoomed(), findElement("#boxes")];
    this.#matches = matchFrames(state.search);
    this.#buttons.clear();
    this.#rows = [];
    /** @type {(call: Call) => number} */
    const sumMatchedBytes = (call) => (this.#matches?.[call.frame] ? call.bytes : call.children.reduce((sum, child) => sum + sumMatchedBytes(child), 0));
    findElement("#matched").textContent = this.#matches ? `${formatShare(sumMatchedBytes(root) / (root.bytes || 1))} matches` : "";
    findElement("#box").textContent = "Callers are above what they call; width is bytes.";
    if (root.width <= 0) {
      container.replaceChildren(createElement("p", "muted", getTurnFilter() ? "No sample belongs to the selected turns." : "No allocation was recorded."));
      container.style.height = "";
      return;
    }
    const ancestors = [];
    for (let call = zoomed.parent; call; call = call.parent) ancestors.unshift(call);
    ancestors.forEach((call, row) => this.#addButton(call, row, 0, 1).classList.add("ancestor"));
    this.#addSubtree(zoomed, ancestors.length, 0, zoomed.width);
    this.#buttons.get(zoomed)?.setAttribute("tabindex", "0");
    container.replaceChildren(...this.#buttons.values());
    container.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
  }

  /**
   * @param {Call} call
   * @param {number} row
   * @param {number} left
   * @param {number} fullWidth in bytes
   */
  #addSubtree(call, row, left, fullWidth) {
    this.#addButton(call, row, left, call.width / fullWidth);
    for (const child of call.children) {
      if (child.width / fullWidth < MIN_BOX_WIDTH) break;
      this.#addSubtree(child, row + 1, left, fullWidth);
      left += child.width / fullWidth;
    }
  }

  /**
   * @param {Call} call
   * @param {number} row
   * @param {number} left
   * @param {number} width
   */
  #addButton(call, row, left, width) {
    const change = hasClearChange(call) ? formatChange(call.bytes - call.before) : "~";
    const button = createElement("button", "");
    if (width > MIN_LABELLED_WIDTH) {
      button.append(createElement("span", "", getFrameName(view.frames[call.frame])), createElement("small", "", view.compared ? change : formatBytes(call.bytes)));
    }
    if (this.#matches) button.classList.add(this.#matches[call.frame] ? "match" : "dim");
    button.tabIndex = -1;
    button.ariaLabel = this.#describeCall(call);
    Object.assign(button.style, { top: `${row * ROW_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%` });
    button.style.setProperty("--fill", getColour(call));
    for (const type of ["focus", "pointerenter"]) button.addEventListener(type, () => (findElement("#box").textContent = button.ariaLabel));
    button.addEventListener("click", () => this.#zoomTo(call));
    button.addEventListener("keydown", (event) => this.#handleKey(event, call, row));
    this.#buttons.set(call, button);
    (this.#rows[row] ??= []).push(call);
    return button;
  }

  /** @param {Call} call */
  #describeCall(call) {
    const frame = view.frames[call.frame];
    const name = `${getFrameName(frame)} ${getFrameLocation(frame)}`.trim();
    const amount = `${formatBytes(call.bytes)}${amountSuffix}`;
    if (view.compared) return `${name}: ${formatBytes(call.before)} → ${amount}${call.isMerged ? " (callee and caller together)" : ""}`;
    return `${name}: ${amount}, ${formatShare(call.bytes / this.#calls[0].bytes)} of all, ${formatBytes(call.ownBytes)} its own`;
  }

  /** @param {Call} call */
  #zoomTo(call) {
    setState({ box: call.index || null, site: null });
    this.#buttons.get(call)?.focus();
    if (call.parent) revealSource();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Call} call
   * @param {number} row
   */
  #handleKey(event, call, row) {
    if (event.key === "Escape") return this.#zoomTo(this.#calls[0]);
    const column = this.#rows[row].indexOf(call);
    /** @type {Record<string, Call | undefined>} */
    const neighbours = {
      ArrowLeft: this.#rows[row][column - 1],
      ArrowRight: this.#rows[row][column + 1],
      ArrowUp: call.parent,
      ArrowDown: call.children.find((child) => this.#buttons.has(child)),
    };
    if (!Object.hasOwn(neighbours, event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = this.#buttons.get(neighbours[event.key] ?? call);
    this.#buttons.get(call)?.setAttribute("tabindex", "-1");
    next?.setAttribute("tabindex", "0");
    next?.focus();
  }
}
