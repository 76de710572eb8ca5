def check(n):
    if n % 3 == 0:
        raise ValueError("bad value")
    return n % 10


def main():
    total = failures = 0
    for n in range(1, 1500001):
        try:
            total += check(n)
        except ValueError:
            failures += 1
    print(total, failures)


main()
