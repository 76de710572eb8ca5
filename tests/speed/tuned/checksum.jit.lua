local band, bxor, rshift = bit.band, bit.bxor, bit.rshift

local lookup = {}
for index = 0, 255 do
  local n = index
  for _ = 1, 8 do n = band(n, 1) == 1 and bxor(0xEDB88320, rshift(n, 1)) or rshift(n, 1) end
  lookup[index] = n
end

local function crc(data)
  local state = -1
  for i = 1, #data do state = bxor(lookup[band(bxor(state, data:byte(i)), 0xFF)], rshift(state, 8)) end
  return bxor(state, -1) % 2 ^ 32
end

local message, total = string.rep("a message of some length ", 400), 0
for _ = 1, 400 do total = total + crc(message) end
print(string.format("%d", total))
