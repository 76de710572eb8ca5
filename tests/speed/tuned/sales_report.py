def main():
    regions = ["north", "south", "east", "west", "central_highlands"]
    sales = [
        {"region": regions[n * n % 5], "product": f"item-{n % 120}", "units": n % 13}
        for n in range(1, 5001)
    ]
    characters = 0
    for _ in range(100):
        totals = {}
        for sale in sales:
            if sale["units"] > 2:
                key = sale["region"] + "/" + sale["product"]
                totals[key] = totals.get(key, 0) + sale["units"]
        for key in sorted(totals):
            characters += len(f"{key:<30}{totals[key]}")
    print(characters)


main()
