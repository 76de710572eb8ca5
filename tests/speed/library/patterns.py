"""Regular expressions."""

import re

from support.timing import report, scrambled

words = [f"lap-{n}" for n in scrambled(1000000)]
text = ", ".join(words)


report("test in a loop", lambda: [w for w in words if re.search(r"7\d$", w)])
report(
    "match in a loop",
    lambda: [m.groups() for w in words if (m := re.search(r"(\w+)-(\d+)", w))],
)
report("scan", lambda: re.findall(r"\d+", text))
report("scan_groups", lambda: re.findall(r"(\w+)-(\d+)", text))
report("rreplace", lambda: re.sub(r"(\w+)-(\d+)", r"\2:\1", text))
report("rsplit", lambda: re.split(r",\s*", text))
