local SIZE = 9

local function is_safe(columns, row, column)
  for earlier = 1, #columns do
    local placed = columns[earlier]
    if placed == column or math.abs(placed - column) == row - earlier then return false end
  end
  return true
end

local function solve(columns)
  local row = #columns + 1
  if row > SIZE then return 1 end
  local found = 0
  for column = 1, SIZE do
    if is_safe(columns, row, column) then
      columns[row] = column
      found = found + solve(columns)
      columns[row] = nil
    end
  end
  return found
end

local total = 0
for _ = 1, 5 do total = total + solve({}) end
print(total)
