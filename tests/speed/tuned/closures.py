def counter(step):
    count = 0

    def tick():
        nonlocal count
        count += step
        return count

    return tick


def compose(f, g):
    return lambda x: g(f(x))


def main():
    total = 0
    for i in range(1, 150001):
        tick = counter(i % 7)
        scale = compose(lambda x, i=i: x + i, lambda x: x * 2)
        for _ in range(10):
            total += scale(tick())
    print(total)


main()
