local Queue = {}
Queue.__index = Queue

function Queue.new() return setmetatable({items = {}}, Queue) end

function Queue:add(cost, node)
  self.items[#self.items + 1] = {cost = cost, node = node}
  local child = #self.items
  while child > 1 do
    local parent = math.floor(child / 2)
    if self.items[parent].cost <= self.items[child].cost then break end
    self:exchange(parent, child)
    child = parent
  end
end

function Queue:exchange(a, b)
  local held = self.items[a]
  self.items[a] = self.items[b]
  self.items[b] = held
end

function Queue:take()
  self:exchange(1, #self.items)
  local least = table.remove(self.items)
  local parent = 1
  while 2 * parent <= #self.items do
    local child = 2 * parent
    if child < #self.items and self.items[child + 1].cost < self.items[child].cost then child = child + 1 end
    if self.items[parent].cost <= self.items[child].cost then break end
    self:exchange(parent, child)
    parent = child
  end
  return least
end

local function distances(roads, start)
  local best = {}
  for town = 1, #roads do best[town] = -1 end
  local queue = Queue.new()
  queue:add(0, start)
  while #queue.items > 0 do
    local nearest = queue:take()
    if best[nearest.node] < 0 then
      best[nearest.node] = nearest.cost
      for _, road in ipairs(roads[nearest.node]) do
        if best[road[1]] < 0 then queue:add(nearest.cost + road[2], road[1]) end
      end
    end
  end
  return best
end

local towns, network = 3000, {}
for town = 0, towns - 1 do
  local roads = {}
  for k = 1, 4 do roads[k] = {(town * k * 7 + k * k * 31) % towns + 1, 1 + (town + k * 13) % 29} end
  network[town + 1] = roads
end
local total = 0
for first = 1, 15 do
  for _, cost in ipairs(distances(network, first + 1)) do total = total + cost end
end
print(total)
