"""CSV, pipelines and encodings."""

import csv
import io
import json
import tempfile
from base64 import b64decode, b64encode
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote_plus, unquote_plus

from support.timing import report, scrambled


class Point:
    def __init__(self, x: int) -> None:
        self.x = x
        self.y = 1


def count_digits(text: str) -> int:
    cursor, count = io.StringIO(text), 0
    while character := cursor.read(1):
        if character != ",":
            count += 1
    return count


def parse_file() -> list[list[str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.reader(lines))


def file_to_maps() -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def typed_rows() -> list[dict[str, object]]:
    rows = csv.reader(io.StringIO(table))
    next(rows)
    return [
        {"id": int(a), "name": b, "price": float(c), "note": d} for a, b, c, d in rows
    ]


def selected_records() -> list[dict[str, int]]:
    return [{"id": int(r["id"]), "price": r["price"]} for r in json.loads(records)]


def days() -> list[int]:
    return [datetime.strptime(text, LAYOUT).replace(tzinfo=UTC).day for text in stamps]


LAYOUT = "%Y-%m-%d %H:%M"
numbers = scrambled(1000000)
table = "id,name,price,note\n" + "".join(
    f'{n},item {n},{n}.5,"red, {n % 9}"\n' for n in numbers
)
records = json.dumps(
    [{"id": f"{n}", "name": f"item {n}", "price": n} for n in numbers],
    separators=(",", ":"),
)
folder = tempfile.TemporaryDirectory()
file = Path(folder.name) / "table.csv"
file.write_text(table, encoding="utf-8")
raw = table.encode()
base64 = b64encode(raw).decode()
hexadecimal = raw.hex()
plain = ",".join(map(str, numbers))
url = quote_plus(plain)
points = [Point(n) for n in numbers]
origin = datetime(2000, 1, 1, tzinfo=UTC)
stamps = [(origin + timedelta(minutes=n)).strftime(LAYOUT) for n in numbers]

report("csv::parse", lambda: list(csv.reader(io.StringIO(table))))
report("csv::to_maps", lambda: list(csv.DictReader(io.StringIO(table))))
report("csv::parse_file", parse_file)
report("csv::file_to_maps", file_to_maps)
report("CsvPipeline", typed_rows)
report("JsonPipeline", selected_records)
report("read_text", lambda: file.read_text(encoding="utf-8"))
report("base64_encode", lambda: b64encode(raw).decode())
report("base64_decode", lambda: b64decode(base64))
report("hex_encode", raw.hex)
report("hex_decode", lambda: bytes.fromhex(hexadecimal))
report("url_encode", lambda: quote_plus(plain))
report("url_decode", lambda: unquote_plus(url))
report("to_hash", lambda: [dict(vars(point)) for point in points])
report("StringIterator", lambda: count_digits(plain))
report("to_date(format)", days)
folder.cleanup()
