local function quicksort(items, low, high)
  if low >= high then return end
  local pivot = items[math.floor((low + high) / 2)]
  local i, j = low, high
  while i <= j do
    while items[i] < pivot do i = i + 1 end
    while items[j] > pivot do j = j - 1 end
    if i <= j then
      items[i], items[j] = items[j], items[i]
      i, j = i + 1, j - 1
    end
  end
  quicksort(items, low, j)
  quicksort(items, i, high)
end

local state, numbers = 7, {}
for i = 1, 300000 do
  state = state * 48271 % 2147483647
  numbers[i] = state
end
quicksort(numbers, 1, #numbers)
print(numbers[150001])
