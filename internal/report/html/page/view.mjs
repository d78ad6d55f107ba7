// The view model that view.go and summary.go embed in the page, and the names of its frames.

/**
 * @typedef {{name: string, value: string, details?: string[], tone?: string}} Fact
 * @typedef {{label: string, cells: string[], tone?: string}} Change
 * @typedef {{line: number, source: string, from: number, to: number, label?: string}} Expression
 * @typedef {{heading: string, file: string, isCaller?: boolean, expressions: Expression[]}} Snippet
 * @typedef {{title: string, figures: string[], collapsed?: boolean, latent?: boolean, snippets?: Snippet[], note?: string,
 *   why?: string, fix?: string, before?: string, after?: string}} Finding
 * @typedef {{index: number, cells: string[], details?: string[], sinceTurn?: number, isDelayed?: boolean}} TurnRow
 * @typedef {{heading: string, columns: string[], rows?: TurnRow[], conclusion?: string, thresholdMs: number}} WorstTurns
 * @typedef {"turns" | "bytes" | "offHeap" | "ms" | "pause" | "minor" | "major" | "forced" | "outsideBytes" | "outsideMs" | "outsidePause"} StepSum
 * @typedef {Partial<Record<StepSum | "maxBytes" | "maxMs" | "maxPause", number>>} Step
 * @typedef {{first: number, turns: number, garbage: number}} Phase
 * @typedef {{name: string, steps: Step[], warmup: number, warmupStepCount: number, phases?: Phase[]}} Timeline
 * @typedef {{parent?: number, frame?: number}} Box
 * @typedef {{box?: number, bytes?: number, before?: number, turns?: number[], isWarmup?: boolean}} Sample
 * @typedef {{frames: number[], samples: number[], kind?: string, size?: number, thread?: string, bytes?: number, count?: number,
 *   margin?: number, clear?: boolean, moved?: boolean}} Site
 * @typedef {{depth: number, sites: Site[], outsideSites?: Site[]}} Table
 * @typedef {{first: number, lines: string[]}} Excerpt
 * @typedef {{name: string, file: number, line?: number, source?: Excerpt, sourceNote?: string}} Frame
 */

/**
 * @type {{facts: Fact[], changes?: Change[], findings?: Finding[], latentPreface?: string, worstTurns?: WorstTurns,
 *   perTurn: boolean, compared: boolean, lines: boolean, hasClearChange?: boolean, firstTurn: number, turnCount: number,
 *   timelines?: Timeline[], boxes: Box[], samples?: Sample[], depth: number, tables: Table[], frames: Frame[], files: string[]}}
 */
export const view = JSON.parse(document.getElementById("view")?.textContent ?? "");

/** Follows an amount, such as "12 kB". */
export const amountSuffix = view.perTurn ? " a turn" : "";

/** Whether a selection on the timeline filters the samples. A comparison's statistics are of whole runs. */
export const canFilterByTurn = view.perTurn && !view.compared;

/** @param {Frame} frame */
export const getFrameName = (frame) => frame.name || "(anonymous)";

/** @param {Site} site */
export const getSiteName = (site) => (site.frames.length ? getFrameName(view.frames[site.frames[0]]) : "(no JavaScript frame)");

/**
 * Returns a frame's base name and line.
 * @param {Frame} frame
 */
export function getFrameLocation(frame) {
  const file = view.files[frame.file].replace(/^.*[/\\](?=.)/s, "");
  return file && frame.line ? `${file}:${frame.line}` : file;
}
