local rows = {}
for n = 1, 2000 do rows[n] = n .. ",customer number " .. n % 50 .. "," .. n * 7 % 1000 end
local total = 0
for _ = 1, 150 do
  for _, row in ipairs(rows) do
    local id, name, amount = row:match("([^,]*),([^,]*),([^,]*)")
    total = total + tonumber(amount) + #table.concat({ name:upper(), id }, "-")
  end
end
print(total)
