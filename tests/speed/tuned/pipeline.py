from functools import reduce

numbers = list(range(1, 2001))
total = 0
for factor in range(1, 1001):
    scaled = map(lambda n, factor=factor: n * factor, numbers)
    kept = filter(lambda n: n % 3 != 0, scaled)
    total += reduce(lambda so_far, n: so_far + n % 10, kept, 0)
print(total)
