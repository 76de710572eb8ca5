local Node = {}
Node.__index = Node

function Node.new(left, right)
  return setmetatable({ left = left, right = right }, Node)
end

function Node:count()
  if self.left == nil then return 1 end
  return 1 + self.left:count() + self.right:count()
end

local function grow(depth)
  if depth == 0 then return Node.new(nil, nil) end
  return Node.new(grow(depth - 1), grow(depth - 1))
end

local kept = grow(17)
local total = 0
for _ = 1, 100 do total = total + grow(12):count() end
print(total + kept:count())
