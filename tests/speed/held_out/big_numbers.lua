local BASE, floor = 10000, math.floor

local function multiply(digits, factor)
  local carry = 0
  for index = 1, #digits do
    local product = digits[index] * factor + carry
    digits[index] = product % BASE
    carry = floor(product / BASE)
  end
  while carry > 0 do
    digits[#digits + 1] = carry % BASE
    carry = floor(carry / BASE)
  end
end

local factorial, sum = {1}, 0
for n = 2, 3000 do multiply(factorial, n) end
for _, digit in ipairs(factorial) do sum = sum + digit end
print(#factorial .. " " .. sum)
