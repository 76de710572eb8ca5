"""Lists that are searched, summed and cut."""

from itertools import chain

from support.timing import COUNT, report, scrambled

numbers = scrambled(1000000)
pairs = [[n, n] for n in numbers]


report("contains", lambda: -1 in numbers)
report("count", lambda: numbers.count(7))
report("sum", lambda: sum(numbers))
report("max", lambda: max(numbers))
report("unique", lambda: list(dict.fromkeys(numbers)))
report("slice", lambda: numbers[1:COUNT])
report("zip", lambda: list(zip(numbers, numbers, strict=True)))
report("flatten", lambda: list(chain.from_iterable(pairs)))
report("join", lambda: ",".join(map(str, numbers)))
report("range", lambda: list(range(COUNT)))
