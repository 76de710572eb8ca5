local function class()
  local methods = {}
  methods.__index = methods
  return methods
end

local Constant, Name, Operation = class(), class(), class()

function Constant.new(value) return setmetatable({value = value}, Constant) end
function Constant:evaluate() return self.value end
function Name.new(name) return setmetatable({name = name}, Name) end
function Name:evaluate(scope) return scope[self.name] end

function Operation.new(symbol, left, right)
  return setmetatable({symbol = symbol, left = left, right = right}, Operation)
end

function Operation:evaluate(scope)
  local a = self.left:evaluate(scope)
  local b = self.right:evaluate(scope)
  local symbol = self.symbol
  if symbol == "+" then
    return (a + b) % 10007
  elseif symbol == "*" then
    return a * b % 10007
  end
  return a > b and a or b
end

local function formula(depth, seed)
  if depth == 0 then
    if seed % 2 == 0 then return Constant.new(seed % 50) end
    return Name.new(({"price", "quantity", "discount_rate"})[seed % 3 + 1])
  end
  local symbol = ({"+", "*", "max"})[seed % 3 + 1]
  return Operation.new(symbol, formula(depth - 1, seed * 7 % 101 + 1), formula(depth - 1, seed * 3 % 103 + 2))
end

local tree, total = formula(8, 5), 0
for row = 1, 4000 do
  total = total + tree:evaluate({price = row, quantity = row % 17, discount_rate = 3})
end
print(total)
