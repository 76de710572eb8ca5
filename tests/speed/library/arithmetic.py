"""The math and stat packages."""

import math
import random
import statistics
from collections import Counter

from support.timing import COUNT, report, scrambled

floats = [n / 7 for n in scrambled(1000000)]
dice = scrambled(6)


report("sqrt", lambda: [math.sqrt(x) for x in floats])
report("sin", lambda: [math.sin(x) for x in floats])
report("round", lambda: [round(x, 2) for x in floats])
report("divmod", lambda: [divmod(n, 4) for n in dice])
report("random", lambda: len([random.randint(0, n) for n in dice]))
report("random_set", lambda: len(random.sample(range(1, COUNT * 10 + 1), COUNT)))
report("mean", lambda: statistics.fmean(floats))
report("median", lambda: statistics.median(floats))
report("stdev", lambda: statistics.stdev(floats))
report("frequency", lambda: Counter(dice))
