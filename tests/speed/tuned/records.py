def main():
    orders = [
        {"id": n, "customer": n % 1000, "amount": n % 97, "shipped": n % 3 == 0}
        for n in range(1, 300001)
    ]
    total = 0
    for _ in range(10):
        for order in orders:
            if order["shipped"] and order["customer"] < 500:
                order["amount"] += 1
                total += order["amount"]
    print(total)


main()
