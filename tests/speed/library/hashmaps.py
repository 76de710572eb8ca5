"""The methods of hashmaps."""

from support.timing import report, scrambled

words = [f"key {n}" for n in scrambled(1000000)]


def fill() -> dict[str, int]:
    counts: dict[str, int] = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return counts


filled = fill()


def look_up() -> int:
    found = 0
    for word in words:
        if word in filled:
            found += 1
    return found


def drain() -> dict[str, int]:
    counts = filled.copy()
    for word in words:
        counts.pop(word, None)
    return counts


report("get, set", fill)
report("has_key", look_up)
report("remove", drain)
report("keys", lambda: list(filled))
report("values", lambda: list(filled.values()))
report("clone", lambda: filled.copy())
report("merge", lambda: {"first": 0} | filled)
