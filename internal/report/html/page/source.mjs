// The source of the chosen site's frames, with the selected turns' bytes beside their lines.

import { colourLines, createListingRow } from "./code.mjs";
import { createElement, findElement } from "./dom.mjs";
import { createAdvice } from "./findings.mjs";
import { getProfile } from "./profile.mjs";
import { amountSuffix, getFrameLocation, getFrameName, view } from "./view.mjs";

/** @typedef {import("./view.mjs").Frame} Frame */

/**
 * Returns the bytes of each line of a file.
 * @param {number} file
 */
function sumBytesByLine(file) {
  /** @type {Map<number | undefined, number>} */
  const bytesByLine = new Map();
  for (const { site, bytes } of getProfile()) {
    const frame = view.frames[site.frames[0]];
    if (frame?.file === file) bytesByLine.set(frame.line, bytes + (bytesByLine.get(frame.line) ?? 0));
  }
  return bytesByLine;
}

/** @param {Frame} frame */
function createListing({ source, sourceNote, file, line }) {
  if (!source) return [createElement("p", "muted", sourceNote ?? "The source is not in this report.")];
  const bytesByLine = sumBytesByLine(file);
  const rows = colourLines(source.lines).map((code, i) => {
    const lineNumber = source.first + i;
    return createListingRow(lineNumber === line ? "marked" : "", bytesByLine.get(lineNumber), lineNumber, code);
  });
  return [createElement("p", "muted", sourceNote ?? ""), createElement("div", "listing", ...rows)];
}

/** @param {Frame} frame */
function getFindingsAt({ file, line }) {
  /** @param {import("./view.mjs").Snippet} snippet */
  const hasLine = (snippet) => !snippet.isCaller && snippet.file === view.files[file] && snippet.expressions.some((expression) => expression.line === line);
  return (view.findings ?? []).filter((finding) => !finding.latent && finding.snippets?.some(hasLine));
}

/** @param {number[]} frames innermost first */
export function showSource(frames) {
  findElement("#source-hint").textContent = view.lines ? `Bytes${amountSuffix} are beside their line.` : "V8 names the function; gcprof explain finds the line.";
  // A built-in has no source, so its caller's is opened. A frame with a note opens to show that note.
  const openIndex = Math.max(0, frames.findIndex((index) => view.frames[index].source || view.frames[index].sourceNote));
  const parts = frames.map((index, i) => {
    const frame = view.frames[index];
    const location = createElement("span", "muted", getFrameLocation(frame));
    location.title = view.files[frame.file];
    const summary = createElement("summary", "", i > 0 ? "called by " : "", createElement("b", "", getFrameName(frame)), " ", location);
    const details = createElement("details", "", summary, ...createListing(frame), ...(i === 0 ? getFindingsAt(frame).map(createAdvice) : []));
    details.open = i === openIndex;
    return details;
  });
  findElement("#excerpts").replaceChildren(...parts);
}

/** Scrolls the least distance that makes the marked line of the source visible. */
export function revealSource() {
  (document.querySelector("#excerpts [open] .marked") ?? findElement("#excerpts")).scrollIntoView({ block: "nearest" });
}
