local Link = {}
Link.__index = Link

function Link.new(value)
  local link = setmetatable({ value = value, before = false, after = false }, Link)
  link.before, link.after = link, link
  return link
end

function Link:attach(link)
  link.before, link.after = self, self.after
  self.after.before = link
  self.after = link
end

local function survivor(count)
  local current = Link.new(1)
  for value = count, 2, -1 do current:attach(Link.new(value)) end
  for _ = 1, math.floor(count / 2) do
    current = current.after.after
    current.before.after = current.after
    current.after.before = current.before
  end
  return current.after.value
end

local total = 0
for round = 1, 3000 do total = total + survivor(100 + round % 100) end
print(total)
