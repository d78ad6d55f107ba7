// The headline figures, and a comparison's table of changes.

import { createCell, createElement, findElement } from "./dom.mjs";
import { view } from "./view.mjs";

export function showFigures() {
  for (const { name, value, details = [], tone = "" } of view.facts) {
    const list = createElement("ul", "", ...details.map((detail) => createElement("li", "", detail)));
    findElement("#figures").append(createElement("div", "figure", createElement("h2", "", name), createElement("strong", tone, value), list));
  }
}

export function showChanges() {
  if (!view.changes) return;
  const titles = ["Before", "After", "Change", "Interval"];
  const rows = view.changes.map(({ label, cells, tone = "muted" }) => {
    const classNames = ["number", "number", `number ${tone}`, "number muted"];
    return createElement("tr", "", createElement("th", "wide", label), ...cells.map((text, i) => createCell(classNames[i], text && titles[i], text)));
  });
  const header = createElement("tr", "", ...["", ...titles].map((title) => createElement("th", "number", title)));
  findElement("#changes").append(createElement("table", "", createElement("thead", "", header), createElement("tbody", "", ...rows)));
  findElement("#changes").hidden = false;
}
