local function price(amount, tax, discount, shipping)
  tax, discount, shipping = tax or 20, discount or 0, shipping or 5
  return amount * (100 + tax - discount) + shipping
end

local total = 0
for n = 1, 1000000 do
  total = total + price(n % 100)
  total = total + price(n % 50, nil, 10)
  total = total + price(3, nil, nil, 0)
end
print(total)
