local regions, sales = { "north", "south", "east", "west", "central_highlands" }, {}
for n = 1, 5000 do
  sales[n] = { region = regions[n * n % 5 + 1], product = "item-" .. n % 120, units = n % 13 }
end

local characters = 0
for _ = 1, 100 do
  local totals, keys = {}, {}
  for _, sale in ipairs(sales) do
    if sale.units > 2 then
      local key = sale.region .. "/" .. sale.product
      totals[key] = (totals[key] or 0) + sale.units
    end
  end
  for key in pairs(totals) do keys[#keys + 1] = key end
  table.sort(keys)
  for _, key in ipairs(keys) do characters = characters + #string.format("%-30s%d", key, totals[key]) end
end
print(characters)
