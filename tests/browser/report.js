// A visit to the report page.
/* global HOSTILE, expectEqual, visible, press, typeInto, finishVisit */

const caseNames = () => visible("#results tbody a").map((link) => link.textContent);
expectEqual([caseNames().length, visible(".changes circle").length], [500, 500]);

press(visible("th button", "median")[0]);
expectEqual(caseNames()[0], "case 499");
press(visible("th button", "median")[0]);
expectEqual(caseNames()[0], "case 0");

typeInto("#filter", "SCRIPT");
expectEqual(caseNames(), [HOSTILE]);
expectEqual(visible("details[open]").length, 0);
press(visible("#results tbody a")[0]);
expectEqual(visible("details[open] svg text", "time per call").length, 2);

finishVisit();
