// Draws the report and connects its parts.

import { findElement } from "./dom.mjs";
import { showChanges, showFigures } from "./figures.mjs";
import { showFindings } from "./findings.mjs";
import { FlameGraph } from "./flame.mjs";
import { getSites, PROFILE_INPUTS } from "./profile.mjs";
import { showScope } from "./scope.mjs";
import { getListedSites, markSiteRow, showSites } from "./sites.mjs";
import { showSource } from "./source.mjs";
import { setState, state, watchState } from "./state.mjs";
import { showTimeline } from "./timeline.mjs";
import { showWorstTurns } from "./worstturns.mjs";

watchState(["theme"], () => (document.documentElement.style.colorScheme = state.theme));
findElement("#theme").addEventListener("click", () => {
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setState({ theme: isDark ? "light" : "dark" }, "replace");
});

showFigures();
showChanges();
showFindings();
showWorstTurns();
showScope();
const flame = new FlameGraph();
showSites();
showTimeline(); // last, since its width depends on whether the rest needs a scroll bar

// The source is that of the chosen site, or else of the zoomed box, or else of the table's first row.
watchState([...PROFILE_INPUTS, "search", "sort", "rows", "site", "box"], () => {
  const [sites, zoomedFrames] = [getSites(state.depth), flame.getZoomedFrames()];
  let siteIndex = state.site !== null && state.site < sites.length ? state.site : undefined;
  if (zoomedFrames.length === 0) siteIndex ??= getListedSites()[0]?.index;
  markSiteRow(siteIndex);
  showSource(siteIndex === undefined ? zoomedFrames : sites[siteIndex].frames);
});

const search = /** @type {HTMLInputElement} */ (findElement("#search"));
watchState(["search"], () => {
  if (search.value !== state.search) search.value = state.search;
});
// One history entry holds a whole query.
search.addEventListener("input", () => setState({ search: search.value }, state.search ? "replace" : "push"));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
