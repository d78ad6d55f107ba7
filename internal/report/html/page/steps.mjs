// The steps of each run on the timeline's x axis, and sums over intervals of it.

import { formatBytes, formatCount, formatMs } from "./format.mjs";
import { view } from "./view.mjs";

/** @typedef {import("./view.mjs").Step} Step */
/** @typedef {import("./view.mjs").StepSum} StepSum */
/** @typedef {import("./state.mjs").Interval} Interval */
/** @typedef {import("./view.mjs").Timeline & {edges: number[], cumulativeBytes: number[]}} Run step i spans edges[i] to edges[i + 1] */

/**
 * Returns a step's extent on the x axis: turns, or milliseconds for a program without turns.
 * @param {Step} step
 */
export const getStepWidth = (step) => (view.perTurn ? step.turns : step.ms) ?? 0;

/** @type {Run[]} */
export const runs = (view.timelines ?? []).map((timeline) => {
  const warmupWidth = timeline.steps.slice(0, timeline.warmupStepCount).reduce((sum, step) => sum + getStepWidth(step), 0);
  let [x, bytes] = [view.perTurn ? timeline.warmup - warmupWidth : 0, 0];
  return {
    ...timeline,
    edges: [x, ...timeline.steps.map((step) => (x += getStepWidth(step)))],
    cumulativeBytes: [0, ...timeline.steps.map((step) => (bytes += step.bytes ?? 0))],
  };
});

/** The only run, or the side after. */
export const mainRun = runs[runs.length - 1];

/** @type {Interval} the extent of all runs */
export const extent = { from: Math.min(...runs.map((run) => run.edges[0])), to: Math.max(...runs.map((run) => run.edges[run.steps.length])) };

/**
 * Returns the index of the step that contains x, or of the nearest step.
 * @param {Run} run
 * @param {number} x
 */
export function findStep(run, x) {
  let [low, high] = [0, run.steps.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (run.edges[middle] <= x) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * Yields the indexes of the steps that overlap an interval.
 * @param {Run} run
 * @param {Interval} interval
 */
export function* findSteps(run, { from, to }) {
  for (let index = findStep(run, from); index < run.steps.length && run.edges[index] < to; index++) {
    if (run.edges[index + 1] > from) yield index;
  }
}

/**
 * Returns the garbage of the main run's turns in [from, to). A step's turns have equal shares of its garbage.
 * @param {number} from
 * @param {number} to
 */
export function sumGarbage(from, to) {
  /** @param {number} x */
  const sumBefore = (x) => {
    const index = findStep(mainRun, x);
    const fraction = (x - mainRun.edges[index]) / (getStepWidth(mainRun.steps[index]) || 1);
    return mainRun.cumulativeBytes[index] + (mainRun.steps[index].bytes ?? 0) * Math.min(Math.max(fraction, 0), 1);
  };
  return mainRun ? sumBefore(to) - sumBefore(from) : 0;
}

/**
 * @param {Run} run
 * @param {Interval} interval
 */
function summarizeSteps(run, interval) {
  /** @type {Record<StepSum, number>} */
  const sums = { turns: 0, bytes: 0, offHeap: 0, ms: 0, pause: 0, minor: 0, major: 0, forced: 0, outsideBytes: 0, outsideMs: 0, outsidePause: 0 };
  const names = /** @type {StepSum[]} */ (Object.keys(sums));
  let [maxBytes, maxMs, hasMaxima, isProrated] = [0, 0, true, false];
  for (const index of findSteps(run, interval)) {
    const step = run.steps[index];
    const [start, end] = [run.edges[index], run.edges[index + 1]];
    const fraction = (Math.min(interval.to, end) - Math.max(interval.from, start)) / (end - start || 1);
    for (const name of names) sums[name] += fraction * (step[name] ?? 0);
    maxBytes = Math.max(maxBytes, step.maxBytes ?? step.bytes ?? 0);
    maxMs = Math.max(maxMs, step.maxMs ?? step.ms ?? 0);
    hasMaxima &&= step.turns === 1 || step.maxMs !== undefined;
    isProrated ||= fraction < 1;
  }
  return { ...sums, maxBytes, maxMs, hasMaxima, isProrated };
}

/** @param {ReturnType<typeof summarizeSteps>} total */
function describeTotals(total) {
  const turnCount = Math.round(total.turns);
  const parts = [];
  if (!view.perTurn) parts.push(`${formatBytes((1000 * total.bytes) / (total.ms || 1))} a second`);
  else if (turnCount === 1) parts.push(formatBytes(total.bytes), formatMs(total.ms));
  else {
    parts.push(
      `${formatBytes(total.bytes / turnCount)} a turn${total.hasMaxima ? ` (up to ${formatBytes(total.maxBytes)})` : ""}`,
      `${formatMs(total.ms / turnCount)} a turn${total.hasMaxima ? ` (up to ${formatMs(total.maxMs)})` : ""}`,
    );
  }
  const suffix = turnCount === 1 ? "" : " in all";
  if (total.offHeap > 0) parts.push(`${formatBytes(total.offHeap)} off-heap${suffix}`);
  if (total.minor || total.major || total.pause) {
    parts.push(`${formatCount(total.minor)} minor and ${formatCount(total.major)} major collections in ${formatMs(total.pause + total.outsidePause)}`);
  }
  if (total.forced) parts.push(`${formatCount(total.forced)} forced by gcprof`);
  if (total.outsideMs) parts.push(`${formatBytes(total.outsideBytes)} and ${formatMs(total.outsideMs)} outside turns${suffix}`);
  return parts.join(", ") + (total.isProrated && view.perTurn ? " (estimated: these turns are stored as part of a range)" : "");
}

/** @param {Interval} interval */
export function formatInterval({ from, to }) {
  if (!view.perTurn) return `${formatMs(from)} to ${formatMs(to)}`;
  return to - from > 1 ? `turns ${formatCount(from)} to ${formatCount(to - 1)}` : `turn ${formatCount(from)}`;
}

/**
 * Returns one line with each run's figures for an interval.
 * @param {Interval} interval
 */
export function describeInterval(interval) {
  const lines = runs.flatMap((run) => {
    const overlap = { from: Math.max(interval.from, run.edges[0]), to: Math.min(interval.to, run.edges[run.steps.length]) };
    if (overlap.from >= overlap.to) return [];
    const warmup = overlap.to <= run.edges[run.warmupStepCount] ? " (warm-up)" : "";
    return `${run.name} ${formatInterval(overlap)}${warmup}: ${describeTotals(summarizeSteps(run, overlap))}`.trim();
  });
  return lines.join("  ·  ") || `${formatInterval(interval)}: not in this recording`;
}
