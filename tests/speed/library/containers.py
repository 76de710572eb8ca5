"""Heap and Set."""

import heapq

from support.timing import COUNT, report, scrambled

numbers = scrambled(1000000)
whole = set(numbers)
evens = {n for n in numbers if n % 2 == 0}


def heap_sort() -> list[int]:
    heap: list[int] = []
    for n in numbers:
        heapq.heappush(heap, n)
    return [heapq.heappop(heap) for _ in range(COUNT)]


def toggle() -> set[int]:
    seen: set[int] = set()
    for n in numbers:
        if n in seen:
            seen.remove(n)
        else:
            seen.add(n)
    return seen


report("Heap", heap_sort)
report("Set add, remove", toggle)
report("Set.new", lambda: set(numbers))
report("Set union", lambda: whole | evens)
report("Set difference", lambda: whole - evens)
