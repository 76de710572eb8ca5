def main():
    size = 48
    grid = [[int((x * x + y * 7) % 5 == 0) for x in range(size)] for y in range(size)]
    for _ in range(150):
        following = []
        for y in range(size):
            row = []
            for x in range(size):
                around = -grid[y][x]
                for dy in (-1, 0, 1):
                    for dx in (-1, 0, 1):
                        around += grid[(y + dy) % size][(x + dx) % size]
                row.append(1 if around == 3 or (around == 2 and grid[y][x] == 1) else 0)
            following.append(row)
        grid = following
    print(sum(map(sum, grid)))


main()
