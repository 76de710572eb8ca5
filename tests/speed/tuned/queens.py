SIZE = 9


def is_safe(columns, row, column):
    for earlier, placed in enumerate(columns):
        if placed == column or abs(placed - column) == row - earlier:
            return False
    return True


def solve(columns):
    row = len(columns)
    if row == SIZE:
        return 1
    found = 0
    for column in range(SIZE):
        if is_safe(columns, row, column):
            columns.append(column)
            found += solve(columns)
            columns.pop()
    return found


print(sum(solve([]) for _ in range(5)))
