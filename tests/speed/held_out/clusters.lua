local function nearest(point, centres)
  local best, least = 1, 1000000.0
  for index, centre in ipairs(centres) do
    local dx = point.x - centre.x
    local dy = point.y - centre.y
    if dx * dx + dy * dy < least then
      least = dx * dx + dy * dy
      best = index
    end
  end
  return best
end

local points, means = {}, {}
for n = 1, 4000 do points[n] = {x = n * n % 1009 / 10.0, y = n * 37 % 997 / 10.0} end
for index = 1, 8 do means[index] = points[index] end
for _ = 1, 40 do
  local sums = {}
  for index = 1, #means do sums[index] = {x = 0.0, y = 0.0, count = 0} end
  for _, point in ipairs(points) do
    local sum = sums[nearest(point, means)]
    sum.x = sum.x + point.x
    sum.y = sum.y + point.y
    sum.count = sum.count + 1
  end
  means = {}
  for index, each in ipairs(sums) do means[index] = {x = each.x / each.count, y = each.y / each.count} end
end
print(string.format("%.4f", means[1].x))
