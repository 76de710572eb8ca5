// A visit to the profile page.
/* global HOSTILE, expectEqual, visible, press, typeInto, finishVisit */

/** @param {string} name */
const widthOf = (name) => Math.round((100 * visible(".frame", name)[0].offsetWidth) / visible("#flame")[0].offsetWidth);
expectEqual([widthOf("main"), widthOf("parse"), widthOf(HOSTILE)], [100, 50, 40]);

press(visible(".frame", "parse")[0]);
expectEqual([widthOf("parse"), widthOf(HOSTILE), visible(".frame", "render").length], [100, 80, 0]);
expectEqual(visible("#callers td").map((cell) => cell.textContent), ["main", "1 call"]);
expectEqual(visible("#callees td").map((cell) => cell.textContent), [HOSTILE, "1,234 calls"]);
press(visible("#callees a")[0]);
expectEqual(visible("#selected", HOSTILE).length, 1);
press(visible("#reset")[0]);
expectEqual(widthOf("parse"), 50);

press(visible("th button", "calls")[0]);
expectEqual(visible("#functions tbody a")[0].textContent, "helper4999");

typeInto("#search", "pars");
expectEqual(visible(".frame.match").map((frame) => frame.textContent), ["parse · 50.0%"]);
expectEqual(visible("#matches")[0].textContent, "50.0% of the time matches");
expectEqual(visible("#functions tbody tr").length, 1);

finishVisit();
