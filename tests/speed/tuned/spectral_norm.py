def weight(i, j):
    return 1.0 / ((i + j) * (i + j + 1) / 2 + i + 1)


def times(vector, transposed):
    result = []
    for i in range(len(vector)):
        total = 0.0
        for j, value in enumerate(vector):
            total += value * (weight(j, i) if transposed else weight(i, j))
        result.append(total)
    return result


u = [1.0] * 300
for _ in range(15):
    u = times(times(u, False), True)
print(f"{u[1] / u[0]:.8f}")
