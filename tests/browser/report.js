// A visit to the report page.
/* global HOSTILE, expectEqual, visible, press, typeInto, finishVisit */

const caseNames = () => visible("#results tbody a").map((link) => link.textContent);
expectEqual([caseNames().length, visible(".changes circle").length], [500, 499]);

press(visible("th button", "median")[0]);
expectEqual(caseNames()[0], "case 499");
press(visible("th button", "median")[0]);
expectEqual(caseNames()[0], "case 0");

typeInto("#filter", "SCRIPT");
expectEqual(caseNames(), [HOSTILE]);
expectEqual(visible("details[open]").length, 0);
press(visible("#results tbody a")[0]);
expectEqual(visible("details[open] svg text", "time per call").length, 2);
expectEqual(visible("details[open] .legend").length, 2);
expectEqual(new URLSearchParams(location.hash.slice(1)).get("filter"), "SCRIPT");

typeInto("#filter", " case*4?9 ");
expectEqual([caseNames().length, visible(".changes circle").length, visible("details").length], [10, 10, 10]);
typeInto("#filter", "baseline");
expectEqual([caseNames(), visible("h2", "Changes").length], [["case 0"], 0]);
typeInto("#filter", "nothing");
expectEqual([visible("section").length, visible("#matches", "No case fits").length], [0, 1]);

finishVisit();
