local function counter(step)
  local count = 0
  return function()
    count = count + step
    return count
  end
end

local function compose(f, g)
  return function(x) return g(f(x)) end
end

local total = 0
for i = 1, 150000 do
  local tick = counter(i % 7)
  local scale = compose(function(x) return x + i end, function(x) return x * 2 end)
  for _ = 1, 10 do total = total + scale(tick()) end
end
print(total)
