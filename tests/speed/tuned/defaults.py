def price(amount, tax=20, discount=0, shipping=5):
    return amount * (100 + tax - discount) + shipping


def main():
    total = 0
    for n in range(1, 1000001):
        total += price(n % 100)
        total += price(n % 50, discount=10)
        total += price(shipping=0, amount=3)
    print(total)


main()
