local Vector = {}
Vector.__index = Vector

function Vector.new(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector:__add(other) return Vector.new(self.x + other.x, self.y + other.y) end
function Vector:__mul(factor) return Vector.new(self.x * factor, self.y * factor) end

local position = Vector.new(0.0, 0.0)
local velocity = Vector.new(1.0, 2.0)
local gravity = Vector.new(0.0, -0.001)
for _ = 1, 300000 do
  velocity = velocity * 0.999 + gravity
  position = position + velocity * 0.01
end
print(string.format("%.4f", position.y))
