local function escapes(cx, cy)
  local x, y = 0.0, 0.0
  for _ = 1, 100 do
    if x * x + y * y > 4.0 then return true end
    local t = x * x - y * y + cx
    y = 2.0 * x * y + cy
    x = t
  end
  return false
end

local inside = 0
for row = 0, 499 do
  for column = 0, 499 do
    if not escapes(column / 200.0 - 2.0, row / 200.0 - 1.25) then inside = inside + 1 end
  end
end
print(inside)
