def memoize(f):
    cache = {}

    def remembering(n):
        if n not in cache:
            cache[n] = f(n)
        return cache[n]

    return remembering


@memoize
def ways(n):
    if n < 3:
        return 1
    return (ways(n - 1) + ways(n // 2) + ways(n // 3)) % 1000003


print(sum(ways(n) for n in range(1, 500001)))
