// A visit to the profile page.
/* global HOSTILE, expectEqual, visible, press, typeInto, finishVisit */

/** @param {string} name */
const widthOf = (name) => Math.round((100 * visible(".frame", name)[0].offsetWidth) / visible("#flame")[0].offsetWidth);
expectEqual([widthOf("main"), widthOf("parse"), widthOf(HOSTILE)], [100, 50, 40]);

press(visible(".frame", "parse")[0]);
expectEqual([widthOf("parse"), widthOf(HOSTILE), visible(".frame", "render").length], [100, 80, 0]);
expectEqual(visible("#callers td").map((cell) => cell.textContent), ["main", "1 call"]);
expectEqual(visible("#callees td").map((cell) => cell.textContent), [HOSTILE, "1,234 calls"]);
expectEqual(visible("#source .share").map((cell) => cell.textContent), ["", "10.0%", ""]);
expectEqual(["#source .code", "#hottest code", "#largest code"].map((it) => visible(it, HOSTILE).length), [1, 1, 1]);
press(visible("#callees a")[0]);
expectEqual(visible("#selected", HOSTILE).length, 1);
expectEqual(visible(".frame.chosen", HOSTILE).length, 1);
expectEqual(location.hash, "#zoom=1&function=2");
press(visible("#reset")[0]);
expectEqual(widthOf("parse"), 50);
expectEqual(visible(".frame.merged").map((frame) => frame.textContent), ["4,996 more"]);

visible(".frame", "parse")[0].focus();
press(visible(".frame", "parse")[0]);
expectEqual(document.activeElement?.id, "frame-1");
document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
expectEqual([widthOf("parse"), location.hash], [50, ""]);
typeInto("#search", "app.kiwi");
expectEqual(visible(".frame.match").length, 0);
typeInto("#search", "");

press(visible("th button", "calls")[0]);
expectEqual(visible("#functions tbody a")[0].textContent, "helper4999");

typeInto("#search", "pars");
expectEqual(visible(".frame.match").map((frame) => frame.textContent), ["parse · 50.0%"]);
expectEqual(visible("#matches")[0].textContent, "50.0% of the time matches");
expectEqual(visible("#functions tbody tr").length, 1);

// Back leaves the zoom, and keeps the search.
press(visible(".frame", "parse")[0]);
expectEqual(widthOf("parse"), 100);
window.addEventListener("popstate", () => {
  expectEqual([widthOf("parse"), visible(".frame.match").length], [50, 1]);
  finishVisit();
});
history.back();
