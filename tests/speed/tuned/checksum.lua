local lookup = {}
for index = 0, 255 do
  local n = index
  for _ = 1, 8 do n = n & 1 == 1 and 0xEDB88320 ~ (n >> 1) or n >> 1 end
  lookup[index] = n
end

local function crc(data)
  local state = 0xFFFFFFFF
  for i = 1, #data do state = lookup[(state ~ data:byte(i)) & 0xFF] ~ (state >> 8) end
  return state ~ 0xFFFFFFFF
end

local message, total = string.rep("a message of some length ", 400), 0
for _ = 1, 400 do total = total + crc(message) end
print(total)
