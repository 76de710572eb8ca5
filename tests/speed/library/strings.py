"""The methods of strings, and the string package."""

import base64
from urllib.parse import quote_plus

from support.timing import COUNT, report, scrambled

numbers = scrambled(1000000)
numerals = [str(n) for n in numbers]
words = [f"word{n}" for n in numbers]
text = " ".join(words)
accented = "é" * COUNT


def windows() -> int:
    found = 0
    for i in range(COUNT):
        found += len(accented[i : i + 3])
    return found


report("split", lambda: text.split(" "))
report("join", lambda: " ".join(words))
report("replace", lambda: text.replace("word", "item!"))
report("index", lambda: text.find("word-"))
report("count", lambda: text.count("d1"))
report("uppercase", lambda: text.upper())
report("reverse", lambda: text[::-1])
report("chars", lambda: list(accented))
report("substring, not ASCII", windows)
report("trim", lambda: [w.strip() for w in words])
report("begins_with", lambda: [w for w in words if w.startswith("word1")])
report("to_integer", lambda: [int(s) for s in numerals])
report("to_float", lambda: [float(s) for s in numerals])
report("padstart", lambda: [w.rjust(16) for w in words])
report("titleize", lambda: text.title())
report("base64encode", lambda: base64.b64encode(text.encode()).decode())
report("urlencode", lambda: quote_plus(text))
