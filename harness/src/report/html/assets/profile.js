// The profile page: ties the flame graph, the search, the calls and the table together.
/* global byId, onSearch, buildTree, drawFlame, timeMatching */
"use strict";

/**
 * @type {{functions: ProfiledFunction[], frames: [number | null, number, number][],
 *   calls: [number, number, number][]}} calls are caller, callee and count
 */
const profile = JSON.parse(byId("data").textContent ?? "");
const root = buildTree(profile.frames);
const functionRows = Array.from(byId("functions").querySelectorAll("tbody tr"));
const view = { focus: root, query: "" };

/** @param {number} id */
function matchesQuery(id) {
  const { name, location } = profile.functions[id];
  return view.query !== "" && `${name} ${location ?? ""}`.toLowerCase().includes(view.query);
}

/** @param {CallNode} node */
function zoomTo(node) {
  view.focus = node;
  byId("reset").toggleAttribute("disabled", node === root);
  drawFlame(byId("flame"), {
    functions: profile.functions,
    root,
    focus: node,
    matches: matchesQuery,
    onPick: (picked) => {
      zoomTo(picked);
      showCalls(picked.id);
    },
  });
}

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
    link.textContent = profile.functions[id].name;
    Object.assign(row.insertCell(), { className: "text" }).append(link);
    row.insertCell().textContent = `${count.toLocaleString("en")} ${count === 1 ? "call" : "calls"}`;
  }
  if (neighbours.length === 0) {
    Object.assign(table.insertRow().insertCell(), { className: "text note", textContent: "nothing" });
  }
}

/** @param {number} id */
function showCalls(id) {
  const { name, location } = profile.functions[id];
  const place = Object.assign(document.createElement("small"), { textContent: location ?? "built in" });
  byId("selected").replaceChildren(name, " ", place);
  const { calls } = profile;
  listNeighbours("callers", calls.filter((call) => call[1] === id).map((call) => [call[0], call[2]]));
  listNeighbours("callees", calls.filter((call) => call[0] === id).map((call) => [call[1], call[2]]));
}

/** @param {Element} row */
function functionOf(row) {
  return Number(row.getAttribute("data-function"));
}

onSearch("search", (query) => {
  view.query = query;
  zoomTo(view.focus);
  const share = (100 * timeMatching(root, matchesQuery)) / Math.max(root.micros, 1);
  byId("matches").textContent = query && `${share.toFixed(1)}% of the time matches`;
  for (const row of functionRows) {
    row.toggleAttribute("hidden", query !== "" && !matchesQuery(functionOf(row)));
  }
});

document.addEventListener("click", ({ target }) => {
  const row = target instanceof HTMLAnchorElement && target.closest("[data-function]");
  if (row) showCalls(functionOf(row));
});
byId("reset").addEventListener("click", () => zoomTo(root));

zoomTo(root);
if (functionRows.length > 0) showCalls(functionOf(functionRows[0]));
