local function is_wall(x, y) return (x * 31 + y * 17 + x * y) % 7 == 0 end

local function explore(size)
  local seen, count = { ["1,1"] = true }, 1
  local queue, head, farthest = { { 1, 1, 0 } }, 1, 0
  while head <= count do
    local x, y, steps = queue[head][1], queue[head][2], queue[head][3]
    queue[head], head, farthest = nil, head + 1, steps
    for _, move in ipairs({ { 0, 1 }, { 1, 0 }, { 0, -1 }, { -1, 0 } }) do
      local nx, ny = x + move[1], y + move[2]
      if nx >= 0 and ny >= 0 and nx < size and ny < size and not is_wall(nx, ny) then
        local key = nx .. "," .. ny
        if not seen[key] then
          seen[key], count = true, count + 1
          queue[count] = { nx, ny, steps + 1 }
        end
      end
    end
  end
  return farthest + count
end

print(explore(400))
