def main():
    seen, state, hits = {}, 1, 0
    for _ in range(2000000):
        state = state * 48271 % 2147483647
        key = state % 50021 * 31
        if key in seen:
            hits += seen[key]
            del seen[key]
        else:
            seen[key] = state % 10
    print(hits)


main()
