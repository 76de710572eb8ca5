local function class(base)
  local new = setmetatable({}, base)
  new.__index = new
  return new
end

local Shape = class()
function Shape:new(size) return setmetatable({ size = size }, self) end
function Shape:sides() return 0 end
function Shape:area() return self.size * self.size end
function Shape:score() return self:area() + self:sides() end

local Square = class(Shape)
function Square:sides() return 4 end

local Triangle = class(Shape)
function Triangle:sides() return 3 end
function Triangle:area() return self.size * (self.size + 1) end

local Prism = class(Triangle)
function Prism:area() return Triangle.area(self) * 2 end

local shapes = {}
for size = 1, 100 do
  shapes[#shapes + 1] = Square:new(size)
  shapes[#shapes + 1] = Triangle:new(size)
  shapes[#shapes + 1] = Prism:new(size)
end

local total = 0
for _ = 1, 6000 do
  for _, shape in ipairs(shapes) do total = total + shape:score() end
end
print(total)
