local Branch = {}
Branch.__index = Branch

function Branch.new() return setmetatable({children = {}, count = 0}, Branch) end

function Branch:add(word)
  local branch = self
  for position = 1, #word do
    local letter = word:sub(position, position)
    if not branch.children[letter] then branch.children[letter] = Branch.new() end
    branch = branch.children[letter]
    branch.count = branch.count + 1
  end
end

function Branch:starting_with(prefix)
  local branch = self
  for position = 1, #prefix do
    branch = branch.children[prefix:sub(position, position)]
    if branch == nil then return 0 end
  end
  return branch.count
end

local words, total = {}, 0
for n = 1, 10000 do words[n] = "w" .. n * n % 99991 .. "x" end
for _ = 1, 8 do
  local root = Branch.new()
  for _, entry in ipairs(words) do root:add(entry) end
  for _, entry in ipairs(words) do total = total + root:starting_with(entry:sub(1, 4)) end
end
print(total)
