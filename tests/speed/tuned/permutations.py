def permute(current, used, found):
    if len(current) == len(used):
        found.append(current.copy())
        return
    for i in range(len(used)):
        if used[i]:
            continue
        used[i] = True
        current.append(i)
        permute(current, used, found)
        current.pop()
        used[i] = False


orders = []
permute([], [False] * 9, orders)
print(len(orders), "".join(map(str, orders[100000])))
