local Kind = { Number = 0, Plus = 1, Times = 2, Open = 3, Close = 4 }

local function kind_of(c)
  if c == "+" then return Kind.Plus end
  if c == "*" then return Kind.Times end
  if c == "(" then return Kind.Open end
  if c == ")" then return Kind.Close end
  return Kind.Number
end

local Parser = {}
Parser.__index = Parser

function Parser.new(text)
  local tokens = {}
  for c in text:gmatch(".") do tokens[#tokens + 1] = { kind = kind_of(c), text = c } end
  return setmetatable({ tokens = tokens, position = 1 }, Parser)
end

function Parser:accept(kind)
  if self.position > #self.tokens or self.tokens[self.position].kind ~= kind then return false end
  self.position = self.position + 1
  return true
end

function Parser:atom()
  if self:accept(Kind.Open) then
    local value = self:sum()
    self:accept(Kind.Close)
    return value
  end
  self.position = self.position + 1
  return tonumber(self.tokens[self.position - 1].text)
end

function Parser:product()
  local value = self:atom()
  while self:accept(Kind.Times) do value = value * self:atom() % 9973 end
  return value
end

function Parser:sum()
  local value = self:product()
  while self:accept(Kind.Plus) do value = value + self:product() end
  return value
end

local formula = string.rep("(1+2*3)*(4+5*(6+7))+8*9+", 20) .. "1"
local total = 0
for _ = 1, 1200 do total = total + Parser.new(formula):sum() end
print(total)
