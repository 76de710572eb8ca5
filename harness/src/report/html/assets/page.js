// What both pages share: finding elements, state in the address, and sortable tables.
/* exported byId, navigate, onNavigation */
"use strict";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** The page's state stands after the `#` of its address, so that Back and reloading keep it. */
function currentState() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * Calls `show` with the state, now and whenever it changes.
 * @param {(state: URLSearchParams) => void} show
 */
function onNavigation(show) {
  window.addEventListener("popstate", () => show(currentState()));
  show(currentState());
}

/**
 * Changes the state. An empty value removes its key.
 * @param {Record<string, string>} changes
 * @param {{replace?: boolean}} options with `replace`, Back does not stop at the old state
 */
function navigate(changes, { replace = false } = {}) {
  const state = currentState();
  for (const [key, value] of Object.entries(changes)) {
    if (value) state.set(key, value);
    else state.delete(key);
  }
  if (String(state) === String(currentState())) return;
  history[replace ? "replaceState" : "pushState"](null, "", `#${state}`);
  window.dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Sorts by a heading's column: figures largest first, text from A, and the other way next time.
 * @param {HTMLTableCellElement} heading
 */
function sortBy(heading) {
  const table = /** @type {HTMLTableElement} */ (heading.closest("table"));
  const isText = heading.classList.contains("text");
  const ascending = heading.ariaSort ? heading.ariaSort === "descending" : isText;
  table.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
  heading.ariaSort = ascending ? "ascending" : "descending";

  const collator = new Intl.Collator(undefined, { numeric: true });
  const entries = Array.from(table.tBodies[0].rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, text: cell.textContent ?? "", value: Number(cell.dataset.value ?? -1) };
  });
  const direction = ascending ? 1 : -1;
  entries.sort((a, b) => direction * (isText ? collator.compare(a.text, b.text) : a.value - b.value));
  table.tBodies[0].replaceChildren(...entries.map((entry) => entry.row));
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
