def main():
    words = [f"keyword_{n * n % 3001}" for n in range(1, 5001)]
    counts = {}
    for _ in range(600):
        for word in words:
            counts[word] = counts.get(word, 0) + 1
    print(len(counts), max(counts.values()))


main()
