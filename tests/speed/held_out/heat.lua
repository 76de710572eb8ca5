local function plate(size)
  local rows = {}
  for row = 1, size do
    rows[row] = {}
    for x = 1, size do rows[row][x] = row == 1 and 100.0 or 0.0 end
  end
  return rows
end

local function spread(before, after)
  local last = #before - 1
  for y = 2, last do
    local above, here, below = before[y - 1], before[y], before[y + 1]
    for x = 2, last do
      after[y][x] = here[x] + 0.2 * (above[x] + below[x] + here[x - 1] + here[x + 1] - 4.0 * here[x])
    end
  end
end

local even, odd = plate(80), plate(80)
for _ = 1, 200 do
  spread(even, odd)
  spread(odd, even)
end
print(string.format("%.6f", even[11][41]))
