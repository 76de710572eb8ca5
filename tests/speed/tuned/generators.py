def count_to(limit):
    n = 1
    while n <= limit:
        yield n
        n += 1


def odd_squares(source):
    for n in source:
        if n % 2 == 1:
            yield n * n


print(sum(square % 1000 for square in odd_squares(count_to(2000000))))
