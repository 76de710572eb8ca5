"""Timing and test data. The arguments are the element count and the repeat count."""

import sys
import time
from collections.abc import Callable, Sized

COUNT = int(sys.argv[1])
REPEATS = int(sys.argv[2])


def scrambled(limit: int) -> list[int]:
    """The same scrambled integers as in timing.kiwi, all below `limit`."""
    state = 1
    numbers = []
    for _ in range(COUNT):
        state = state * 48271 % 2147483647
        numbers.append(state % limit)
    return numbers


def checksum(value: object) -> int:
    if isinstance(value, int | float):
        return int(value)
    if isinstance(value, list | tuple):
        return len(value) + (checksum(value[-1]) if value else 0)
    if isinstance(value, str):
        return len(value) + (ord(value[-1]) if value else 0)
    if isinstance(value, Sized):
        return len(value)
    raise TypeError(f"no checksum for {type(value).__name__}")


def report(label: str, operation: Callable[[], object]) -> None:
    outcome = None
    began = time.perf_counter()
    for _ in range(REPEATS):
        outcome = operation()
    elapsed = (time.perf_counter() - began) * 1000
    print(f"{label}\t{elapsed}\t{checksum(outcome)}")
