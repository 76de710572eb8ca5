"""Folders, processes and standard input."""

import glob
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from support.timing import COUNT, report, scrambled


def output(*words: str | Path) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def piped(code: str) -> str:
    shell = 'exec "$0" -S -c "$1" < "$2"'
    return output("sh", "-c", shell, sys.executable, f"import sys\n{code}", numbers)


def describe(file: Path) -> dict[str, object]:
    details = file.stat()
    return {
        "creation_time": datetime.fromtimestamp(details.st_ctime, UTC),
        "name": file.name,
        "extension": file.suffix,
        "full_name": str(file.absolute()),
        "last_access_time": datetime.fromtimestamp(details.st_atime, UTC),
        "last_write_time": datetime.fromtimestamp(details.st_mtime, UTC),
    }


folder = tempfile.TemporaryDirectory()
root = Path(folder.name)
files = [root / f"{n // 50}/{n}.txt" for n in range(COUNT // 100)]
for path in files:
    path.parent.mkdir(exist_ok=True)
    path.touch()
numbers = root / "numbers"
numbers.write_text("\n".join(map(str, scrambled(1000000))), encoding="utf-8")
wide = root / "wide"
wide.write_text("a" * COUNT, encoding="utf-16")
COUNT_LINES = "n = 0\nwhile sys.stdin.readline(): n += 1\nprint(n, end='')"

report("glob", lambda: len(glob.glob(f"{root}/**/*.txt", recursive=True)))
report("fileinfo", lambda: [describe(file)["name"] for file in files])
report("read UTF-16", lambda: wide.read_text(encoding="utf-16"))
report("exec", lambda: subprocess.call(["cmp", numbers, numbers]))
report("execout", lambda: output("cat", numbers))
report("spawn and wait", lambda: subprocess.Popen(["true"]).wait())
report("stdin::read", lambda: piped("print(len(sys.stdin.read()), end='')"))
report("stdin::lines", lambda: piped("print(len(sys.stdin.readlines()), end='')"))
report("stdin::readline", lambda: piped(COUNT_LINES))
folder.cleanup()
