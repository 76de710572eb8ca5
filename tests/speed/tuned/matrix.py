def build(n, seed):
    return [[(i * seed + j) % 17 for j in range(n)] for i in range(n)]


def multiply(a, b, n):
    product = [[0] * n for _ in range(n)]
    for i in range(n):
        for j in range(n):
            total = 0
            for k in range(n):
                total += a[i][k] * b[k][j]
            product[i][j] = total
    return product


result = multiply(build(250, 3), build(250, 7), 250)
print(result[17][42] + result[249][249])
