"""JSON, printf, dates and bytes."""

import json
from datetime import UTC, datetime, timedelta

from support.timing import report, scrambled

numbers = scrambled(1000000)
rows = [{"id": n, "name": f"row {n}"} for n in numbers]
encoded = json.dumps(rows, separators=(",", ":"))
raw = bytes(scrambled(256))
origin = datetime(2000, 1, 1, tzinfo=UTC)
dates = [origin + timedelta(minutes=n) for n in numbers]


report("json::stringify", lambda: json.dumps(rows, separators=(",", ":")))
report("json::parse", lambda: json.loads(encoded))
report("sprintf", lambda: [f"{n:8d} {n / 7:.2f}" for n in numbers])
report("to_string(format)", lambda: [f"{n / 7:.3f}" for n in numbers])
report("add_days", lambda: [(t + timedelta(days=3)).day for t in dates])
report("date format", lambda: [t.strftime("%Y-%m-%d %H:%M") for t in dates])
report("to_hex", lambda: raw.hex())
report("bytes to_list", lambda: list(raw))
