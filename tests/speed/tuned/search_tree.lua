local Tree = {}
Tree.__index = Tree

function Tree:add(key) self.root = self:insert(self.root, key) end

function Tree:insert(node, key)
  if node == nil then return { key = key, left = nil, right = nil } end
  if key < node.key then
    node.left = self:insert(node.left, key)
  elseif key > node.key then
    node.right = self:insert(node.right, key)
  end
  return node
end

function Tree:has(key)
  local node = self.root
  while node ~= nil do
    if key == node.key then return true end
    if key < node.key then node = node.left else node = node.right end
  end
  return false
end

local tree, state, hits = setmetatable({}, Tree), 5, 0
for _ = 1, 60000 do
  state = state * 48271 % 2147483647
  if tree:has(state % 30011) then hits = hits + 1 end
  tree:add(state % 29989)
end
print(hits)
