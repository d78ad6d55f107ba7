// All that the user can change, stored in the URL's fragment. The page is a function of this state.

import { view } from "./view.mjs";

/** @typedef {{from: number, to: number}} Interval half-open, in turns; in milliseconds for a program without turns */
/**
 * @typedef {object} State
 * @property {Interval | null} turns the selection on the timeline
 * @property {Interval | null} zoom the visible part of the timeline
 * @property {boolean} outside whether the sites are those outside turns
 * @property {string} search
 * @property {number} depth
 * @property {string} sort a column's id, after "-" for descending order; empty for the default
 * @property {number | null} rows how many sites the table lists
 * @property {number | null} box the index of the flame graph's zoomed box
 * @property {number | null} site the index of the chosen site
 * @property {string} theme "light", "dark", or empty for the system's
 */
/**
 * How a change enters the browser's history. "defer" is "replace" after a delay, for
 * continuous input: browsers refuse more than about three history updates a second.
 * @typedef {"push" | "replace" | "defer"} HistoryMode
 */

const DEFER_DELAY_MS = 350;
/** Intervals of turns are inclusive in the URL, as in --turn-range. */
const END_OFFSET = view.perTurn ? 1 : 0;

/** @param {string | null} text */
function parseInterval(text) {
  const match = /^(\d{1,15}(?:\.\d+)?)(?:\.\.(\d{1,15}(?:\.\d+)?))?$/.exec(text ?? "");
  if (!match) return null;
  const round = view.perTurn ? Math.floor : Number;
  const [from, to] = [round(Number(match[1])), round(Number(match[2] ?? match[1])) + END_OFFSET];
  return from < to ? { from, to } : null;
}

/** @param {string | null} text */
const parseIndex = (text) => (/^\d{1,9}$/.test(text ?? "") ? Number(text) : null);

/**
 * Replaces each missing or invalid parameter with its default.
 * @param {string} fragment
 * @returns {State}
 */
function parseState(fragment) {
  const parameters = new URLSearchParams(fragment);
  const depth = parseIndex(parameters.get("depth"));
  return {
    turns: parseInterval(parameters.get("turns")),
    zoom: parseInterval(parameters.get("zoom")),
    outside: parameters.get("outside") === "true" && view.tables[0].outsideSites !== undefined,
    search: parameters.get("search") ?? "",
    depth: view.tables.find((table) => table.depth === depth)?.depth ?? view.depth,
    sort: parameters.get("sort") ?? "",
    rows: parseIndex(parameters.get("rows")),
    box: parseIndex(parameters.get("box")),
    site: parseIndex(parameters.get("site")),
    theme: ["light", "dark"].find((theme) => theme === parameters.get("theme")) ?? "",
  };
}

const defaults = parseState("");

/** @param {State} values */
function formatState(values) {
  const parameters = new URLSearchParams();
  for (const name of /** @type {(keyof State)[]} */ (Object.keys(values))) {
    const value = values[name];
    if (value === null || value === defaults[name]) continue;
    parameters.set(name, typeof value === "object" ? `${value.from}..${value.to - END_OFFSET}` : String(value));
  }
  return `#${parameters}`;
}

/** The current state. Only this module changes it. */
export const state = parseState(location.hash.slice(1));

/** @type {(() => void)[]} */
const listeners = [];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let deferTimer;

/**
 * Calls listener now, and whenever one of the named properties has changed.
 * @param {(keyof State)[]} names
 * @param {() => void} listener
 */
export function watchState(names, listener) {
  let previous = "";
  const callIfChanged = () => {
    const current = JSON.stringify(names.map((name) => state[name]));
    if (current === previous) return;
    previous = current;
    listener();
  };
  listeners.push(callIfChanged);
  callIfChanged();
}

/** @param {Partial<State>} changes */
function applyChanges(changes) {
  clearTimeout(deferTimer);
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

/**
 * @param {Partial<State>} changes
 * @param {HistoryMode} [mode]
 */
export function setState(changes, mode = "push") {
  applyChanges(changes);
  const fragment = formatState(state);
  if (fragment === (location.hash || "#")) return;
  if (mode === "defer") deferTimer = setTimeout(() => history.replaceState(null, "", fragment), DEFER_DELAY_MS);
  else history[`${mode}State`](null, "", fragment);
}

/**
 * Returns the history mode of a change that a key makes.
 * @param {KeyboardEvent} event
 * @returns {HistoryMode}
 */
export const getKeyHistoryMode = (event) => (event.repeat ? "defer" : "replace");

addEventListener("popstate", () => applyChanges(parseState(location.hash.slice(1))));
