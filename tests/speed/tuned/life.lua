local size, grid = 48, {}
for y = 0, size - 1 do
  grid[y + 1] = {}
  for x = 0, size - 1 do grid[y + 1][x + 1] = (x * x + y * 7) % 5 == 0 and 1 or 0 end
end

for _ = 1, 150 do
  local following = {}
  for y = 1, size do
    local row = {}
    for x = 1, size do
      local around = -grid[y][x]
      for dy = -2, 0 do
        for dx = -2, 0 do
          around = around + grid[(y + dy) % size + 1][(x + dx) % size + 1]
        end
      end
      row[x] = (around == 3 or (around == 2 and grid[y][x] == 1)) and 1 or 0
    end
    following[y] = row
  end
  grid = following
end

local alive = 0
for _, row in ipairs(grid) do
  for _, cell in ipairs(row) do alive = alive + cell end
end
print(alive)
