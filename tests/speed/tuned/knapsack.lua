local function larger(a, b) return a > b and a or b end

local items, capacity, best = {}, 8000, {}
for n = 1, 400 do items[n] = { weight = n * 37 % 101 + 1, worth = n * 53 % 211 } end
for room = 0, capacity do best[room] = 0 end
for _, item in ipairs(items) do
  for room = capacity, item.weight, -1 do
    best[room] = larger(best[room], best[room - item.weight] + item.worth)
  end
end
print(best[capacity])
