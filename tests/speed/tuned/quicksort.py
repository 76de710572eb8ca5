def quicksort(items, low, high):
    if low >= high:
        return
    pivot = items[(low + high) // 2]
    i, j = low, high
    while i <= j:
        while items[i] < pivot:
            i += 1
        while items[j] > pivot:
            j -= 1
        if i <= j:
            items[i], items[j] = items[j], items[i]
            i += 1
            j -= 1
    quicksort(items, low, j)
    quicksort(items, i, high)


state, numbers = 7, []
for _ in range(300000):
    state = state * 48271 % 2147483647
    numbers.append(state)
quicksort(numbers, 0, len(numbers) - 1)
print(numbers[150000])
