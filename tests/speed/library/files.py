"""Reading and writing files."""

import tempfile
from pathlib import Path

from support.timing import report, scrambled

text = "\n".join(map(str, scrambled(1000000)))
folder = tempfile.TemporaryDirectory()
file = Path(folder.name) / "lines.txt"


report("write", lambda: file.write_text(text, encoding="utf-8") > 0)
report("read", lambda: file.read_text(encoding="utf-8"))
report("readlines", lambda: file.read_text(encoding="utf-8").splitlines())
folder.cleanup()
