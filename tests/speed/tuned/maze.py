from collections import deque


def is_wall(x, y):
    return (x * 31 + y * 17 + x * y) % 7 == 0


def explore(size):
    seen = {"1,1"}
    queue = deque([(1, 1, 0)])
    farthest = 0
    while queue:
        x, y, farthest = queue.popleft()
        for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            nx, ny = x + dx, y + dy
            if nx < 0 or ny < 0 or nx >= size or ny >= size or is_wall(nx, ny):
                continue
            key = f"{nx},{ny}"
            if key not in seen:
                seen.add(key)
                queue.append((nx, ny, farthest + 1))
    return farthest + len(seen)


print(explore(400))
