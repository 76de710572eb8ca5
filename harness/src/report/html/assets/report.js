// The report page: filters cases, and unfolds the one that a link leads to.
/* global byId, navigate, onNavigation */
"use strict";

const filterBox = /** @type {HTMLInputElement} */ (byId("filter"));
const cases = Array.from(byId("results").querySelectorAll("tr[data-id]"), (row) => ({
  index: row.getAttribute("data-cases") ?? "",
  id: row.getAttribute("data-id") ?? "",
  keywords: (row.getAttribute("data-keywords") ?? "").split(","),
}));
let openedId = "";

/**
 * Whether `pattern`, with its `*` and `?`, matches all of `text`. A regular expression could take exponential time.
 * @param {string} pattern
 * @param {string} text
 */
function matchesGlob(pattern, text) {
  const letters = [...text];
  // Whether the pattern so far matches the start of the text, for each length of it.
  let fits = [true, ...letters.map(() => false)];
  for (const symbol of pattern) {
    const shortest = fits.indexOf(true);
    if (shortest < 0) return false;
    const before = fits;
    fits = before.map((_, length) => {
      if (symbol === "*") return length >= shortest;
      return length > 0 && before[length - 1] && (symbol === "?" || symbol === letters[length - 1]);
    });
  }
  return fits[letters.length];
}

/**
 * The rule of `--filter` in any letter case, or else a verdict or status.
 * @param {{id: string, keywords: string[]}} entry
 * @param {string} filter
 */
function fitsFilter({ id, keywords }, filter) {
  const [name, query] = [id.toLowerCase(), filter.trim().toLowerCase()];
  return name.includes(query) || keywords.includes(query) || matchesGlob(query, name) || matchesGlob(`*/${query}`, name);
}

/** @param {string} filter */
function showFiltered(filter) {
  if (filterBox.value !== filter) filterBox.value = filter;
  const shown = new Set(cases.filter((entry) => fitsFilter(entry, filter)).map((entry) => entry.index));
  for (const element of document.querySelectorAll("[data-cases]")) {
    const indices = (element.getAttribute("data-cases") ?? "").split(" ");
    element.toggleAttribute("hidden", !indices.some((index) => shown.has(index)));
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = section.matches(":has([data-cases]):not(:has([data-cases]:not([hidden])))");
  }
  const count = shown.size > 0 ? `${shown.size} of ${cases.length}` : "No case fits this filter";
  byId("matches").textContent = filter.trim() ? count : "";
}

/** @param {string} id */
function openCase(id) {
  openedId = id;
  const entry = cases.find((entry) => entry.id === id);
  if (!entry) return;
  const details = byId(`case-${entry.index}`);
  details.toggleAttribute("open", true);
  details.scrollIntoView();
}

onNavigation((state) => {
  showFiltered(state.get("filter") ?? "");
  const id = state.get("case") ?? "";
  if (id !== openedId) openCase(id);
});

filterBox.addEventListener("input", () => navigate({ filter: filterBox.value, case: "" }, { replace: true }));

// A link keeps the filter, unless that hides its case.
document.addEventListener("click", (event) => {
  if (!(event.target instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const id = new URLSearchParams(event.target.hash.slice(1)).get("case") ?? "";
  const isShown = cases.some((entry) => entry.id === id && fitsFilter(entry, filterBox.value));
  navigate({ case: id, filter: isShown ? filterBox.value : "" });
  openCase(id);
});

// Timings from elsewhere have no date.
const measured = document.getElementById("measured");
if (measured) measured.textContent = new Date(Number(measured.dataset.seconds) * 1000).toLocaleString();
