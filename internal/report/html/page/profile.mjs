// Sums the samples of the selected turns by site. The flame graph, the table and the source all show this result.

import { formatShare } from "./format.mjs";
import { state } from "./state.mjs";
import { mainRun, sumGarbage } from "./steps.mjs";
import { canFilterByTurn, getSiteName, view } from "./view.mjs";

/** @typedef {import("./view.mjs").Site} Site */
/** @typedef {import("./state.mjs").Interval} Interval */
/**
 * @typedef {object} SiteTotal amounts are per turn, where there are turns
 * @property {Site} site
 * @property {number} index of the site in its table
 * @property {number} bytes
 * @property {number} before
 * @property {number} count
 * @property {number} margin
 * @property {{box: number, bytes: number, before: number}[]} parts
 */

/**
 * The properties of the state that getProfile depends on.
 * @type {(keyof import("./state.mjs").State)[]}
 */
export const PROFILE_INPUTS = ["turns", "outside", "depth"];

const samples = view.samples ?? [];

/**
 * Returns the bytes of a sample's triples in an interval. A test checks that it agrees with slowturns.Restrict.
 * @param {number[]} triples
 * @param {Interval} interval
 */
function sumSelectedBytes(triples, interval) {
  let bytes = 0;
  for (let i = 0; i < triples.length && triples[i] < interval.to; i += 3) {
    const [start, end] = [triples[i], triples[i] + triples[i + 1]];
    const [from, to] = [Math.max(start, interval.from), Math.min(end, interval.to)];
    if (from >= to) continue;
    const garbage = to - from < end - start ? sumGarbage(start, end) : 0;
    bytes += triples[i + 2] * (garbage > 0 ? sumGarbage(from, to) / garbage : (to - from) / (end - start));
  }
  return bytes;
}

/**
 * Returns the sites of a depth, inside or outside turns as the state says.
 * @param {number} depth
 */
export function getSites(depth) {
  const table = view.tables.find((candidate) => candidate.depth === depth);
  return (state.outside ? table?.outsideSites : table?.sites) ?? [];
}

/** Returns the turns that filter the samples. Samples outside turns have no turn indexes. */
export const getTurnFilter = () => (canFilterByTurn && !state.outside ? state.turns : null);

function buildProfile() {
  const filter = getTurnFilter();
  const turnCount = filter ? Math.max(Math.min(filter.to, view.firstTurn + view.turnCount) - Math.max(filter.from, mainRun?.edges[0] ?? 0), 1) : view.turnCount;
  /** @type {SiteTotal[]} */
  const totals = [];
  for (const [index, site] of getSites(state.depth).entries()) {
    const total = { site, index, bytes: 0, before: 0, count: 0, margin: 0, parts: /** @type {SiteTotal["parts"]} */ ([]) };
    for (const sampleIndex of site.samples) {
      const { box = 0, bytes = 0, before = 0, turns = [], isWarmup } = samples[sampleIndex];
      const part = { box, before, bytes: (filter ? sumSelectedBytes(turns, filter) : isWarmup ? 0 : bytes) / turnCount };
      total.bytes += part.bytes;
      total.before += part.before;
      if (part.bytes > 0 || before > 0) total.parts.push(part);
    }
    const fraction = site.bytes ? (total.bytes * turnCount) / site.bytes : 0;
    total.count = ((site.count ?? 0) * fraction) / turnCount;
    total.margin = ((site.margin ?? 0) * Math.sqrt(fraction)) / turnCount;
    if (total.parts.length > 0) totals.push(total);
  }
  return totals;
}

let cache = { key: "", totals: /** @type {SiteTotal[]} */ ([]) };

/** Returns the sites that have bytes in the current selection. */
export function getProfile() {
  const key = JSON.stringify([getTurnFilter(), state.outside, state.depth]);
  if (cache.key !== key) cache = { key, totals: buildProfile() };
  return cache.totals;
}

/** Returns what the current selection leaves out, or an empty string. */
export function getSelectionCaveat() {
  if (!state.turns || !canFilterByTurn) return "";
  if (state.outside) return "Sites outside turns are not recorded by turn, so these are of the whole run.";
  if (state.turns.from < view.firstTurn) return "In the warm-up, only the worst turns have sites.";
  let [totalBytes, omittedBytes, largest] = [0, 0, { bytes: 0, name: "" }];
  for (const site of getSites(state.depth)) {
    for (const { bytes = 0, turns } of site.samples.map((index) => samples[index])) {
      totalBytes += bytes;
      if (turns) continue;
      omittedBytes += bytes;
      if (bytes > largest.bytes) largest = { bytes, name: getSiteName(site) };
    }
  }
  return omittedBytes > 0.01 * totalBytes ? `Left out: ${formatShare(omittedBytes / totalBytes)} of the run's bytes, whose turns are unknown, such as ${largest.name}.` : "";
}
