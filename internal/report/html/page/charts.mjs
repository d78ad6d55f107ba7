// Draws the timeline: a chart of garbage and one of time, with warm-up, phases and collections marked.
// A step of several turns, and a pixel of several steps, is drawn at its maximum, so that a spike has its full height at any zoom.

import { createElement, findElement, showLegend } from "./dom.mjs";
import { formatBytes, formatCount, formatMs } from "./format.mjs";
import { findSteps, getStepWidth, mainRun, runs } from "./steps.mjs";
import { view } from "./view.mjs";

/** @typedef {any} Plot a uPlot */
/** @typedef {import("./view.mjs").Step} Step */
/** @typedef {import("./state.mjs").Interval} Interval */
/** @typedef {{colour: string, label: string, getValue: (step: Step) => number}} Measure */
/** @typedef {{run: import("./steps.mjs").Run, measure: Measure}} Line */
/** @typedef {{plot: Plot, measures: Measure[], lines: Line[]}} Chart */

const { uPlot } = /** @type {any} */ (globalThis);
const { fontFamily } = getComputedStyle(document.body);
const [AXIS_WIDTH, AXIS_LABEL_WIDTH, RIGHT_PADDING] = [60, 16, 30];
const MARGINS_WIDTH = AXIS_WIDTH + AXIS_LABEL_WIDTH + RIGHT_PADDING;
const thresholdMs = view.worstTurns?.thresholdMs;

/**
 * Returns an amount per turn, or per second in a program without turns.
 * @param {Step} step
 */
const getRate = (step, amount = 0) => (getStepWidth(step) ? ((view.perTurn ? 1 : 1000) * amount) / getStepWidth(step) : 0);

/** @type {Record<string, Measure>} */
const MEASURES = {
  garbage: { colour: "garbage", label: "garbage", getValue: (step) => step.maxBytes ?? getRate(step, step.bytes) },
  offHeap: { colour: "off-heap", label: "of which off-heap", getValue: (step) => (MEASURES.garbage.getValue(step) * (step.offHeap ?? 0)) / (step.bytes || 1) },
  outsideGarbage: { colour: "outside", label: "outside turns", getValue: (step) => getRate(step, step.outsideBytes) },
  time: { colour: "time", label: "time", getValue: (step) => step.maxMs ?? getRate(step, step.ms) },
  pause: { colour: "pause", label: "GC pauses", getValue: (step) => Math.max(step.maxPause ?? getRate(step, step.pause), getRate(step, step.outsidePause)) },
  outsideTime: { colour: "outside", label: "outside turns", getValue: (step) => getRate(step, step.outsideMs) },
};

/** @type {["minor" | "major" | "forced", label: string, height: number][]} */
const COLLECTION_TICKS = [["minor", "minor GC", 4], ["major", "major GC", 12], ["forced", "forced by gcprof", 8]];

/**
 * Resolves a CSS variable for the canvas, in the current theme.
 * @param {string} name
 */
function resolveColour(name, opacity = 100) {
  const probe = findElement("#charts");
  probe.style.color = `color-mix(in srgb, var(--${name}) ${opacity}%, transparent)`;
  return getComputedStyle(probe).color;
}

/**
 * Returns the top of a y axis. The first quarter of the warm-up may exceed it, since unoptimised turns would flatten the rest.
 * @param {Measure[]} measures
 * @param {Interval} visible
 */
function findAxisMaximum(measures, visible) {
  let [maximum, earlyMaximum] = [0, 0];
  for (const run of runs) {
    const earlyEnd = run.edges[0] + (run.edges[run.warmupStepCount] - run.edges[0]) / 4;
    for (const index of findSteps(run, visible)) {
      const value = Math.max(...measures.map((measure) => measure.getValue(run.steps[index])));
      if (run.edges[index] < earlyEnd) earlyMaximum = Math.max(earlyMaximum, value);
      else maximum = Math.max(maximum, value);
    }
  }
  return 1.15 * (maximum || earlyMaximum) || 1;
}

/**
 * Returns a uPlot hook that draws within the plot and the margin above it.
 * @param {(ctx: CanvasRenderingContext2D, toPixel: (x: number) => number, plot: Plot) => void} draw
 */
const createOverlay = (draw) => (/** @type {Plot} */ plot) => {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, 0, bbox.width, bbox.top + bbox.height);
  ctx.clip();
  ctx.font = `${12 * devicePixelRatio}px ${fontFamily}`;
  draw(ctx, (x) => plot.valToPos(x, "x", true), plot);
  ctx.restore();
};

const drawWarmup = createOverlay((ctx, toPixel, { bbox }) => {
  ctx.fillStyle = resolveColour("warm-up");
  ctx.fillRect(bbox.left, bbox.top, Math.min(toPixel(mainRun.edges[mainRun.warmupStepCount]) - bbox.left, bbox.width), bbox.height);
});

const drawPhases = createOverlay((ctx, toPixel, { bbox }) => {
  Object.assign(ctx, { textAlign: "center", textBaseline: "top", fillStyle: resolveColour("muted") });
  /** @type {(text: string, from: number, to: number) => void} */
  const drawLabel = (text, from, to) => {
    const [left, right] = [Math.max(toPixel(from), bbox.left), Math.min(toPixel(to), bbox.left + bbox.width)];
    if (ctx.measureText(text).width < right - left) ctx.fillText(text, (left + right) / 2, devicePixelRatio);
  };
  drawLabel("warm-up", mainRun.edges[0], mainRun.edges[mainRun.warmupStepCount]);
  const phases = mainRun.phases ?? [];
  for (const [i, phase] of phases.entries()) {
    if (i > 0) ctx.fillRect(toPixel(phase.first), bbox.top, devicePixelRatio, bbox.height);
    const name = phases.length > 1 ? `phase ${i + 1}` : "measured";
    drawLabel(view.compared ? name : `${name}: mean ${formatBytes(phase.garbage)}`, phase.first, phase.first + phase.turns);
  }
});

const drawCollections = createOverlay((ctx, toPixel, { bbox }) => {
  for (const [kind, , height] of COLLECTION_TICKS) {
    ctx.fillStyle = resolveColour(kind);
    const pixels = new Set(mainRun.steps.flatMap((step, i) => (step[kind] ? Math.round(toPixel((mainRun.edges[i] + mainRun.edges[i + 1]) / 2)) : [])));
    for (const x of pixels) ctx.fillRect(x - devicePixelRatio, bbox.top, 2 * devicePixelRatio, height * devicePixelRatio);
  }
});

const drawThreshold = createOverlay((ctx, _, plot) => {
  if (!thresholdMs || thresholdMs > plot.scales.y.max) return;
  const { left, width } = plot.bbox;
  const y = Math.round(plot.valToPos(thresholdMs, "y", true));
  ctx.fillStyle = resolveColour("bad");
  for (let x = left; x < left + width; x += 8 * devicePixelRatio) ctx.fillRect(x, y, 4 * devicePixelRatio, devicePixelRatio);
});

/**
 * Returns the edges of the bins in which an interval is drawn: those of its steps, or equal bins where there are more
 * steps than pixels. Stroking a path with many segments in each pixel takes seconds.
 * @param {Interval} visible
 * @param {number} pixelCount
 */
function getBinEdges({ from, to }, pixelCount) {
  const edges = new Set([from, ...runs.flatMap((run) => run.edges.filter((x) => x > from && x < to)), to]);
  if (edges.size <= pixelCount) return [...edges].sort((a, b) => a - b);
  return Array.from({ length: pixelCount + 1 }, (_, i) => from + (i * (to - from)) / pixelCount);
}

/**
 * Returns a line's maximum in each bin, or null where its run has no step. The last edge ends the last bin.
 * @param {Line} line
 * @param {number[]} edges
 */
function getBinMaxima({ run, measure }, edges) {
  const maxima = edges.slice(1).map((to, i) => {
    /** @type {number | null} */
    let maximum = null;
    for (const index of findSteps(run, { from: edges[i], to })) maximum = Math.max(maximum ?? 0, measure.getValue(run.steps[index]));
    return maximum;
  });
  return [...maxima, maxima.at(-1)];
}

/**
 * Draws an interval at the current width of the charts.
 * @param {Chart} chart
 * @param {Interval} visible
 */
export function drawChart({ plot, measures, lines }, visible) {
  const width = findElement("#charts").clientWidth;
  const edges = getBinEdges(visible, Math.max(width - MARGINS_WIDTH, 1));
  plot.batch(() => {
    plot.setSize({ width, height: plot.height });
    plot.setData([edges, ...lines.map((line) => getBinMaxima(line, edges))], false);
    plot.setScale("x", { min: visible.from, max: visible.to });
    plot.setScale("y", { min: 0, max: findAxisMaximum(measures, visible) });
  });
}

/**
 * Returns an empty chart, which drawChart fills.
 * @param {string} title
 * @param {Measure[]} measures the side before shows only the first
 * @param {(value: number) => string} formatValue
 * @param {boolean} isBottom whether the chart shows the x axis
 * @returns {Chart}
 */
function createChart(title, measures, formatValue, isBottom) {
  const lines = runs.flatMap((run) =>
    run === mainRun ? measures.map((measure) => ({ run, measure })) : { run, measure: { ...measures[0], colour: "before" } },
  );
  const axis = { stroke: () => resolveColour("muted"), font: `12px ${fontFamily}`, ticks: { show: false } };
  const integerIncrements = Array.from({ length: 10 }, (_, exponent) => [1, 2, 5].map((digit) => digit * 10 ** exponent)).flat();
  /** @param {(value: number) => string} format */
  const formatTicks = (format) => (/** @type {Plot} */ _, /** @type {number[]} */ ticks) => ticks.map(format);
  const options = {
    width: findElement("#charts").clientWidth,
    height: isBottom ? 150 : 135,
    padding: [isBottom ? 6 : 18, RIGHT_PADDING, isBottom ? 0 : 8, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false }, y: { auto: false } },
    axes: [
      { ...axis, show: isBottom, size: 26, space: 90, incrs: integerIncrements, grid: { show: false }, values: formatTicks(view.perTurn ? formatCount : formatMs) },
      { ...axis, size: AXIS_WIDTH, space: 26, label: title, labelSize: AXIS_LABEL_WIDTH, labelFont: axis.font, grid: { stroke: () => resolveColour("rule"), width: 1 }, values: formatTicks(formatValue) },
    ],
    series: [
      {},
      ...lines.map(({ measure: { colour } }) => ({
        stroke: () => resolveColour(colour),
        fill: () => resolveColour(colour, 18),
        width: 1.5,
        points: { show: false },
        paths: uPlot.paths.stepped({ align: 1 }),
      })),
    ],
    hooks: { drawClear: [drawWarmup], draw: isBottom ? [drawCollections, drawThreshold] : [drawPhases] },
  };
  const container = createElement("div", "");
  findElement("#charts").append(container);
  return { plot: new uPlot(options, [[], ...lines.map(() => [])], container), measures, lines };
}

export function createCharts() {
  /** @param {keyof Step} name */
  const hasAny = (name) => mainRun.steps.some((step) => step[name]);
  const amounts = [MEASURES.garbage];
  if (hasAny("offHeap")) amounts.push(MEASURES.offHeap);
  if (view.tables[0].outsideSites) amounts.push(MEASURES.outsideGarbage);
  const times = view.perTurn ? [MEASURES.time, MEASURES.pause] : [MEASURES.pause];
  // The time between turns is mostly idle time, which would flatten the chart unless it explains a slow turn.
  if (view.worstTurns?.rows?.some((row) => row.isDelayed)) times.push(MEASURES.outsideTime);

  const legend = new Map(view.compared ? [["before", "before"]] : []);
  for (const { colour, label } of [...amounts, ...times]) legend.set(colour, view.compared ? `${label} after` : label);
  for (const [kind, label] of COLLECTION_TICKS) if (hasAny(kind)) legend.set(kind, label);
  if (thresholdMs) legend.set("bad", `slow above ${formatMs(thresholdMs)}`);
  showLegend("#timeline", [...legend]);

  const unit = view.perTurn ? "a turn" : "a second";
  return [createChart(`garbage ${unit}`, amounts, formatBytes, false), createChart(`time ${unit}`, times, formatMs, true)];
}
