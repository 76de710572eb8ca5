size = 0
for page in range(1, 401):
    lines = [f"page {page}, line {line}: {line * page}\n" for line in range(1, 1501)]
    size += len("".join(lines))
print(size)
