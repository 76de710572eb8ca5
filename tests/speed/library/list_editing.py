"""Lists that change."""

from collections import deque

from support.timing import report, scrambled

numbers = scrambled(1000000)


def stack() -> int:
    items = []
    for n in numbers:
        items.append(n)  # noqa: PERF402 - appending is what is timed
    total = 0
    while items:
        total += items.pop()
    return total


def queue() -> int:
    items: deque[int] = deque()
    for n in numbers:
        items.append(n)
    total = 0
    while items:
        total += items.popleft()
    return total


def prepend() -> int:
    items: deque[int] = deque()
    for n in numbers:
        items.appendleft(n)
    return len(items)


def doubled() -> list[int]:
    items = numbers.copy()
    items.extend(numbers)
    return items


report("push, pop", stack)
report("enqueue, shift", queue)
report("unshift", prepend)
report("clone", lambda: numbers[:])
report("concat", doubled)
report("reverse", lambda: numbers[::-1])
report("rotate", lambda: numbers[-7:] + numbers[:-7])
