def larger(a, b):
    return a if a > b else b


def main():
    items = [{"weight": n * 37 % 101 + 1, "worth": n * 53 % 211} for n in range(1, 401)]
    capacity = 8000
    best = [0] * (capacity + 1)
    for item in items:
        for room in range(capacity, item["weight"] - 1, -1):
            best[room] = larger(best[room], best[room - item["weight"]] + item["worth"])
    print(best[capacity])


main()
