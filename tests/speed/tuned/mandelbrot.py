def escapes(cx, cy):
    x = y = 0.0
    for _ in range(100):
        if x * x + y * y > 4.0:
            return True
        x, y = x * x - y * y + cx, 2.0 * x * y + cy
    return False


inside = 0
for row in range(500):
    for column in range(500):
        if not escapes(column / 200.0 - 2.0, row / 200.0 - 1.25):
            inside += 1
print(inside)
