"""Callbacks and sorting."""

from functools import cmp_to_key, reduce

from support.timing import report, scrambled

numbers = scrambled(1000000)
floats = [n / 7 for n in numbers]
words = [f"word number {n}" for n in numbers]
pairs = [[n % 100, n] for n in numbers]


def descending(a: int, b: int) -> int:
    return b - a


report("map", lambda: [n * 2 for n in numbers])
report("filter", lambda: [n for n in numbers if n % 2 == 0])
report("reduce", lambda: reduce(lambda a, n: a ^ n, numbers, 0))
report("all", lambda: all(n >= 0 for n in numbers))
report("sort integers", lambda: sorted(numbers))
report("sort floats", lambda: sorted(floats))
report("sort strings", lambda: sorted(words))
report("sort pairs", lambda: sorted(pairs))
report("sort(f)", lambda: sorted(numbers, key=cmp_to_key(descending)))
