def main():
    text = "Grüße aus Köln, привет мир, 你好世界! " * 500
    counts = {}
    for _ in range(100):
        for c in text:
            counts[c] = counts.get(c, 0) + 1
    print(len(counts), counts["и"])


main()
