local function smallest(a, b, c)
  local least = a < b and a or b
  return least < c and least or c
end

local function distance(left, right)
  local previous = {}
  for j = 0, #right do previous[j + 1] = j end
  for i = 1, #left do
    local current = { i }
    for j = 1, #right do
      local cost = left:byte(i) == right:byte(j) and 0 or 1
      current[j + 1] = smallest(previous[j + 1] + 1, current[j] + 1, previous[j] + cost)
    end
    previous = current
  end
  return previous[#previous]
end

print(distance(string.rep("the quick brown fox ", 70), string.rep("a quiet brown owl flew ", 60)))
