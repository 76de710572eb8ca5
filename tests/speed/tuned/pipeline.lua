local function map(list, f)
  local result = {}
  for i = 1, #list do result[i] = f(list[i]) end
  return result
end

local function filter(list, f)
  local result = {}
  for i = 1, #list do
    local item = list[i]
    if f(item) then result[#result + 1] = item end
  end
  return result
end

local function reduce(list, total, f)
  for i = 1, #list do total = f(total, list[i]) end
  return total
end

local numbers = {}
for n = 1, 2000 do numbers[n] = n end
local total = 0
for round = 1, 1000 do
  local scaled = map(numbers, function(n) return n * round end)
  local kept = filter(scaled, function(n) return n % 3 ~= 0 end)
  total = total + reduce(kept, 0, function(sum, n) return sum + n % 10 end)
end
print(total)
