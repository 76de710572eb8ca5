def smallest(a, b, c):
    least = a if a < b else b
    return least if least < c else c


def distance(left, right):
    previous = list(range(len(right) + 1))
    for i in range(1, len(left) + 1):
        current = [i]
        for j in range(1, len(right) + 1):
            cost = 0 if left[i - 1] == right[j - 1] else 1
            current.append(smallest(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + cost))
        previous = current
    return previous[-1]


print(distance("the quick brown fox " * 70, "a quiet brown owl flew " * 60))
