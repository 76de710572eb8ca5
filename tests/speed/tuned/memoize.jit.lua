local floor = math.floor

local function memoize(f)
  local cache = {}
  return function(n)
    if cache[n] == nil then cache[n] = f(n) end
    return cache[n]
  end
end

local ways
ways = memoize(function(n)
  if n < 3 then return 1 end
  return (ways(n - 1) + ways(floor(n / 2)) + ways(floor(n / 3))) % 1000003
end)

local total = 0
for n = 1, 500000 do total = total + ways(n) end
print(total)
