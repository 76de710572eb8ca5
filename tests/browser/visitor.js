// What a visitor can do to a page. A failed expectation is thrown, and so reaches the console.
/* exported HOSTILE, expectEqual, visible, press, typeInto, finishVisit */
"use strict";

const HOSTILE = '\u003c/script><b>a"b';

/** @type {(found: unknown, expected: unknown) => void} */
function expectEqual(found, expected) {
  if (JSON.stringify(found) !== JSON.stringify(expected)) {
    throw new Error(`expected ${JSON.stringify(expected)}, found ${JSON.stringify(found)}`);
  }
}

/**
 * The elements that are on show, and whose text starts with `text`.
 * @param {string} selector
 */
function visible(selector, text = "") {
  const all = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
  return all.filter((element) => element.textContent?.startsWith(text) && element.checkVisibility());
}

/**
 * Clicks whatever is on top at the element's centre, as a mouse would.
 * @param {HTMLElement} element
 */
function press(element) {
  element.scrollIntoView({ block: "center", inline: "center" });
  const { x, y, width, height } = element.getClientRects()[0];
  /** @type {HTMLElement} */ (document.elementFromPoint(x + width / 2, y + height / 2)).click();
}

/** @type {(selector: string, text: string) => void} */
function typeInto(selector, text) {
  const box = Object.assign(visible(selector)[0], { value: text });
  box.dispatchEvent(new Event("input"));
}

function finishVisit() {
  expectEqual(performance.getEntriesByType("resource"), []);
  expectEqual(document.documentElement.scrollWidth <= innerWidth, true);
  console.log("passed");
}
