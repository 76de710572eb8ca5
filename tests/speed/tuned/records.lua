local orders = {}
for id = 1, 300000 do
  orders[#orders + 1] = { id = id, customer = id % 1000, amount = id % 97, shipped = id % 3 == 0 }
end

local total = 0
for _ = 1, 10 do
  for _, order in ipairs(orders) do
    if order.shipped and order.customer < 500 then
      order.amount = order.amount + 1
      total = total + order.amount
    end
  end
end
print(total)
