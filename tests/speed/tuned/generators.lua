local function count_to(limit)
  return coroutine.wrap(function()
    for n = 1, limit do coroutine.yield(n) end
  end)
end

local function odd_squares(source)
  return coroutine.wrap(function()
    for n in source do
      if n % 2 == 1 then coroutine.yield(n * n) end
    end
  end)
end

local total = 0
for square in odd_squares(count_to(2000000)) do total = total + square % 1000 end
print(total)
