// The profile page: ties the flame graph, the search, the calls, the source and the tables together.
/* global byId, navigate, onNavigation, buildTree, drawFlame, timeMatching */
"use strict";

/**
 * @type {{functions: ProfiledFunction[], frames: [number | null, number, number][],
 *   calls: [number, number, number][], files: string[][], lines: [number, number, number][]}}
 *   calls are caller, callee and count; lines are function, number and share
 */
const profile = JSON.parse(byId("data").textContent ?? "");
const LONGEST_LISTING = 300;
const { root, nodes } = buildTree(profile.frames);
const functionRows = Array.from(byId("functions").querySelectorAll("tbody tr"));
const search = /** @type {HTMLInputElement} */ (byId("search"));
/** The function whose calls and source are shown. */
let shown = -1;

/**
 * @param {string} tableId
 * @param {number[][]} neighbours function and count
 */
function listNeighbours(tableId, neighbours) {
  const table = /** @type {HTMLTableElement} */ (byId(tableId));
  table.replaceChildren();
  for (const [id, count] of neighbours.sort((a, b) => b[1] - a[1])) {
    const row = table.insertRow();
    row.dataset.function = String(id);
    const link = Object.assign(document.createElement("a"), { href: "#calls" });
    link.textContent = profile.functions[id].label;
    Object.assign(row.insertCell(), { className: "text" }).append(link);
    row.insertCell().textContent = `${count.toLocaleString("en")} ${count === 1 ? "call" : "calls"}`;
  }
  if (neighbours.length === 0) {
    Object.assign(table.insertRow().insertCell(), { className: "text note", textContent: "nothing" });
  }
}

/**
 * Lists a function's source with the share of each line. Of a long one, only the parts that took time.
 * @param {number} id
 */
function showSource(id) {
  const table = /** @type {HTMLTableElement} */ (byId("source"));
  table.replaceChildren();
  const { source } = profile.functions[id];
  if (!source) return;
  const [file, first, last] = source;
  const shares = new Map(profile.lines.filter((line) => line[0] === id).map((line) => [line[1], line[2]]));
  for (let number = first; number <= last; number++) {
    const isNearTime = [-2, -1, 0, 1, 2].some((offset) => shares.has(number + offset));
    if (last - first > LONGEST_LISTING && !isNearTime) continue;
    const row = table.insertRow();
    const share = shares.get(number);
    const percent = share ? `${(100 * share).toFixed(1)}%` : "";
    const time = Object.assign(row.insertCell(), { className: "share", textContent: percent });
    time.style.setProperty("--share", percent || "0%");
    Object.assign(row.insertCell(), { className: "note", textContent: String(number) });
    Object.assign(row.insertCell(), { className: "code", textContent: profile.files[file][number - 1] });
  }
}

/** @param {number} id */
function showCalls(id) {
  if (id === shown) return;
  shown = id;
  const hadKeyboard = byId("calls").contains(document.activeElement);
  showSource(id);
  const { name, location } = profile.functions[id];
  const place = Object.assign(document.createElement("small"), { textContent: location ?? "built in" });
  byId("selected").replaceChildren(name, " ", place);
  const { calls } = profile;
  listNeighbours("callers", calls.filter((call) => call[1] === id).map((call) => [call[0], call[2]]));
  listNeighbours("callees", calls.filter((call) => call[0] === id).map((call) => [call[1], call[2]]));
  if (hadKeyboard) byId("selected").focus({ preventScroll: true });
}

/** @param {Element} row */
function functionOf(row) {
  return Number(row.getAttribute("data-function"));
}

/** @param {URLSearchParams} state */
function show(state) {
  search.value = state.get("search") ?? "";
  const query = search.value.trim().toLowerCase();
  /** @param {number} id */
  const matches = (id) => query !== "" && profile.functions[id].name.toLowerCase().includes(query);
  const share = (100 * timeMatching(root, matches)) / Math.max(root.micros, 1);
  byId("matches").textContent = query && `${share.toFixed(1)}% of the time matches`;

  const asked = Number(state.get("function") ?? NaN);
  const chosen = asked in profile.functions ? asked : null;
  for (const row of functionRows) {
    row.toggleAttribute("hidden", query !== "" && !matches(functionOf(row)));
    row.classList.toggle("chosen", functionOf(row) === chosen);
  }
  if (functionRows.length > 0) showCalls(chosen ?? functionOf(functionRows[0]));

  const focus = nodes[Number(state.get("zoom") ?? NaN)] ?? root;
  byId("reset").ariaDisabled = String(focus === root);
  drawFlame(byId("flame"), {
    functions: profile.functions,
    root,
    focus,
    chosen,
    matches,
    onPick: (node) => navigate({ zoom: String(node.index), function: String(node.id) }),
  });
}

search.addEventListener("input", () => navigate({ search: search.value }, { replace: true }));
byId("reset").addEventListener("click", () => navigate({ zoom: "" }));
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") navigate({ zoom: "", function: "", search: "" });
});
document.addEventListener("click", (event) => {
  const row = event.target instanceof HTMLAnchorElement && event.target.closest("[data-function]");
  if (!row) return;
  event.preventDefault();
  navigate({ function: String(functionOf(row)) });
  byId("calls").scrollIntoView({ block: "nearest" });
});
onNavigation(show);
