// What explain found: the lines, the cause and the fix.

import { colourLines, createListingRow } from "./code.mjs";
import { createElement, findElement } from "./dom.mjs";
import { view } from "./view.mjs";

/** @typedef {import("./view.mjs").Finding} Finding */

/** @param {string} text with code between backticks */
const createProse = (text) => text.split("`").map((part, i) => (i % 2 ? createElement("code", "", part) : part));

/**
 * @param {string} className
 * @param {string} sign
 */
const createExampleRows = (className, sign, code = "") =>
  (code ? colourLines(code.split("\n")) : []).map((line) => {
    line.prepend(`${sign} `);
    return createElement("div", className, line);
  });

/** @param {Finding} finding */
export function createAdvice({ note, why, fix, before, after }) {
  const parts = [];
  if (note) parts.push(createElement("dt", "", "Note"), createElement("dd", "", note));
  if (why) parts.push(createElement("dt", "", "Why"), createElement("dd", "", ...createProse(why)));
  if (fix) parts.push(createElement("dt", "good", "Fix"), createElement("dd", "", ...createProse(fix)));
  if (after) parts.push(createElement("dd", "listing", ...createExampleRows("removed", "−", before), ...createExampleRows("added", "+", after)));
  return createElement("dl", "advice", ...parts);
}

/**
 * Lists a snippet's lines, with its expressions underlined and their labels below.
 * @param {import("./view.mjs").Snippet} snippet
 */
function createSnippet({ heading, isCaller, expressions }) {
  const lines = Map.groupBy(expressions, ({ line, source }) => `${line} ${source}`);
  const rows = [...lines.values()].flatMap((onLine) => {
    const row = createListingRow(isCaller ? "caller" : "", 0, onLine[0].line, colourLines([onLine[0].source], onLine)[0]);
    const labels = onLine.flatMap(({ label }) => label ?? []).join("; ");
    return labels ? [row, createListingRow("label", 0, undefined, createElement("code", "", labels))] : [row];
  });
  return [createElement("p", "muted", heading), createElement("div", "listing", ...rows)];
}

/** @param {Finding} finding */
function createCard(finding) {
  const [amount, ...tags] = finding.figures;
  const title = createElement("h3", "", createElement("strong", "", finding.latent ? `+${amount}` : amount), " ", ...createProse(finding.title));
  title.append(...tags.map((tag) => createElement("span", "tag", tag)));
  return createElement("article", "", title, createElement("div", "", ...(finding.snippets ?? []).flatMap(createSnippet)), createAdvice(finding));
}

export function showFindings() {
  const section = findElement("#findings");
  const groups = Object.groupBy(view.findings ?? [], (finding) => (finding.latent ? "latent" : finding.collapsed ? "collapsed" : "open"));
  section.append(...(groups.open ?? []).map(createCard));
  if (groups.collapsed) {
    section.append(createElement("details", "", createElement("summary", "", `${groups.collapsed.length} more`), ...groups.collapsed.map(createCard)));
  }
  if (groups.latent) {
    const summary = createElement("summary", "", `Latent garbage (${groups.latent.length})`);
    section.append(createElement("details", "", summary, createElement("p", "muted", view.latentPreface ?? ""), ...groups.latent.map(createCard)));
  }
  section.hidden = !view.findings && !section.querySelector("p");
  findElement("#to-findings").hidden = !view.findings;
  findElement("#to-findings").addEventListener("click", () => {
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  });
}
