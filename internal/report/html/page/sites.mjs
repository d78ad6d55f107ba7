// The site table: sortable, at a depth that the user chooses.

import { createCell, createElement, findElement } from "./dom.mjs";
import { formatBytes, formatChange, formatCount, formatShare } from "./format.mjs";
import { getProfile, getSites, PROFILE_INPUTS } from "./profile.mjs";
import { matchFrames } from "./search.mjs";
import { revealSource } from "./source.mjs";
import { getKeyHistoryMode, setState, state, watchState } from "./state.mjs";
import { amountSuffix, getFrameLocation, getFrameName, getSiteName, view } from "./view.mjs";

/** @typedef {import("./profile.mjs").SiteTotal} SiteTotal */
/**
 * @typedef {object} Column
 * @property {string} id its name in the URL
 * @property {string} title
 * @property {boolean} [isText] sorted ascending at first, where numbers are sorted descending
 * @property {(total: SiteTotal) => number | string} getKey
 * @property {(total: SiteTotal, allBytes: number) => (Node | string)[]} createContent
 */

const INITIAL_ROW_COUNT = 10;
const ROW_COUNT_INCREMENT = 200;

/** @param {SiteTotal} total */
const getKind = ({ site }) => site.kind ?? (site.size ? `${formatBytes(site.size)} each` : "");

/** @param {SiteTotal} total */
function createSiteContent(total) {
  const [innermost, ...callers] = total.site.frames.map((index) => view.frames[index]);
  const details = callers.map((frame) => `← ${getFrameName(frame)}`);
  if (total.site.thread) details.push(`on ${total.site.thread}`);
  if (total.site.moved) details.push("(callee and caller together)");
  const location = createElement("span", "muted location", innermost ? getFrameLocation(innermost) : "");
  return [createElement("b", "", getSiteName(total.site)), " ", location, createElement("small", "", details.join(" "))];
}

/** @type {Column["createContent"]} */
function createShareContent({ site, bytes }, allBytes) {
  const bar = createElement("span", site.kind === "HeapNumber" ? "bar numbers" : "bar");
  bar.style.setProperty("--share", `${(100 * bytes) / allBytes}%`);
  return [formatShare(bytes / allBytes), bar];
}

/** @param {SiteTotal} total */
function createChangeContent({ site, bytes, before }) {
  return [site.clear ? createElement("span", bytes < before ? "good" : "bad", formatChange(bytes - before)) : createElement("span", "muted", "~")];
}

/** @param {SiteTotal} total */
const createBytesContent = ({ bytes, margin }) => [formatBytes(bytes), createElement("small", "", margin ? `± ${formatBytes(margin)}` : "")];

/** @type {Column[]} */
const amountColumns = view.compared
  ? [
      { id: "change", title: "Change", getKey: ({ site, bytes, before }) => (site.clear ? Math.abs(bytes - before) : 0), createContent: createChangeContent },
      { id: "before", title: "Before", getKey: ({ before }) => before, createContent: ({ before }) => [formatBytes(before)] },
      { id: "after", title: "After", getKey: ({ bytes }) => bytes, createContent: ({ bytes }) => [formatBytes(bytes)] },
    ]
  : [
      { id: "bytes", title: `Bytes${amountSuffix}`, getKey: ({ bytes }) => bytes, createContent: createBytesContent },
      { id: "share", title: "Share", getKey: ({ bytes }) => bytes, createContent: createShareContent },
      { id: "count", title: "Allocations", getKey: ({ count }) => count, createContent: ({ count }) => [count ? formatCount(count) : "unknown"] },
    ];

/** @type {Column[]} */
const columns = [
  { id: "site", title: "Site", isText: true, getKey: (total) => getSiteName(total.site).toLowerCase(), createContent: createSiteContent },
  { id: "kind", title: "Kind", isText: true, getKey: (total) => getKind(total).toLowerCase(), createContent: (total) => [getKind(total)] },
  ...amountColumns,
];

function getSortOrder() {
  const column = columns.find(({ id }) => state.sort === id || state.sort === `-${id}`);
  return { column: column ?? amountColumns[0], isAscending: state.sort === column?.id };
}

/** Returns the sites that match the search, in the table's order. */
export function getListedSites() {
  const matches = matchFrames(state.search);
  const { column, isAscending } = getSortOrder();
  return getProfile()
    .filter(({ site }) => !matches || site.frames.some((index) => matches[index]))
    .map((total) => ({ total, key: column.getKey(total) }))
    .sort((a, b) => (isAscending ? 1 : -1) * (Number(a.key > b.key) - Number(a.key < b.key)))
    .map(({ total }) => total);
}

/** @param {Column} column */
function createHeader(column) {
  const button = createElement("button", "", column.title);
  button.addEventListener("click", () => {
    const order = getSortOrder();
    const isAscending = column === order.column ? !order.isAscending : column.isText;
    setState({ sort: isAscending ? column.id : `-${column.id}` });
  });
  return createElement("th", column.isText ? "" : "number", button);
}

/**
 * @param {SiteTotal} total
 * @param {number} allBytes
 */
function createRow(total, allBytes) {
  const cells = columns.map((column) => {
    const content = column.createContent(total, allBytes);
    return column.isText ? createCell(column.id === "site" ? "wide" : "", "", ...content) : createCell("number", column.title, ...content);
  });
  const row = createElement("tr", "", ...cells);
  row.dataset.site = String(total.index);
  const chooseSite = () => {
    setState({ site: total.index });
    revealSource();
  };
  row.addEventListener("click", chooseSite);
  row.addEventListener("keydown", (event) => {
    if (!["ArrowDown", "ArrowUp", "Enter", " "].includes(event.key)) return;
    event.preventDefault();
    if (!event.key.startsWith("Arrow")) return chooseSite();
    const next = event.key === "ArrowDown" ? row.nextElementSibling : row.previousElementSibling;
    if (!(next instanceof HTMLElement)) return;
    setState({ site: Number(next.dataset.site) }, getKeyHistoryMode(event));
    next.focus();
  });
  return row;
}

const getRows = () => [...findElement("#sites tbody").querySelectorAll("tr")];

function drawTable() {
  const allBytes = getProfile().reduce((sum, total) => sum + total.bytes, 0) || 1;
  const { column, isAscending } = getSortOrder();
  for (const [i, header] of findElement("#sites thead").querySelectorAll("th").entries()) {
    header.ariaSort = columns[i] === column ? (isAscending ? "ascending" : "descending") : null;
  }
  const listed = getListedSites();
  const rows = listed.slice(0, state.rows ?? INITIAL_ROW_COUNT).map((total) => createRow(total, allBytes));
  findElement("#sites tbody").replaceChildren(...rows);
  findElement("#site-count").textContent = `${formatCount(rows.length)} of ${formatCount(listed.length)}${state.search.trim() ? " that match the search" : ""}`;
  findElement("#more").hidden = rows.length === listed.length;
}

/**
 * Marks the row whose source is shown, and makes it the table's tab stop.
 * @param {number | undefined} siteIndex
 */
export function markSiteRow(siteIndex) {
  const rows = getRows();
  const current = rows.find((row) => Number(row.dataset.site) === siteIndex);
  for (const row of rows) {
    row.tabIndex = row === (current ?? rows[0]) ? 0 : -1;
    row.ariaCurrent = row === current ? "true" : null;
  }
}

/**
 * Returns the index, at another depth, of a site with the innermost frames and the kind of the chosen one.
 * @param {number} depth
 */
function findChosenSiteAt(depth) {
  const chosen = getSites(state.depth)[state.site ?? -1];
  if (!chosen) return null;
  const index = getSites(depth).findIndex(
    ({ frames, kind, thread }) => kind === chosen.kind && thread === chosen.thread && frames.every((frame, i) => frame === (chosen.frames[i] ?? frame)),
  );
  return index < 0 ? null : index;
}

export function showSites() {
  const depthSelect = /** @type {HTMLSelectElement} */ (findElement("#depth"));
  for (const { depth } of view.tables) depthSelect.add(new Option(String(depth)));
  depthSelect.addEventListener("change", () => setState({ depth: Number(depthSelect.value), site: findChosenSiteAt(Number(depthSelect.value)) }));
  findElement("#more").addEventListener("click", () => {
    const rowCount = getRows().length;
    setState({ rows: rowCount + ROW_COUNT_INCREMENT }, "replace");
    getRows()[rowCount].focus();
  });
  findElement("#sites thead").append(createElement("tr", "", ...columns.map(createHeader)));
  watchState(["depth"], () => (depthSelect.value = String(state.depth)));
  watchState([...PROFILE_INPUTS, "search", "sort", "rows"], drawTable);
}
