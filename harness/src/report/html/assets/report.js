// The report page: filters cases, and unfolds the charts of the one that a link leads to.
/* global byId, onSearch */
"use strict";

onSearch("filter", (query) => {
  for (const element of document.querySelectorAll("[data-case]")) {
    const name = element.getAttribute("data-case") ?? "";
    element.toggleAttribute("hidden", !name.toLowerCase().includes(query));
  }
});

byId("results").addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement) {
    byId(target.hash.slice(1)).toggleAttribute("open", true);
  }
});

const measured = byId("measured");
measured.textContent = new Date(Number(measured.dataset.seconds) * 1000).toLocaleString();
