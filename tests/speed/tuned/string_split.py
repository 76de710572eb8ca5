def main():
    rows = [f"{n},customer number {n % 50},{n * 7 % 1000}" for n in range(1, 2001)]
    total = 0
    for _ in range(150):
        for row in rows:
            key, name, amount = row.split(",")
            total += int(amount) + len("-".join([name.upper(), key]))
    print(total)


main()
