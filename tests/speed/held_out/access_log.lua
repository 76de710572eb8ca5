local pages = {"/", "/about", "/products/list", "/products/detail", "/basket", "/account/settings"}
local lines = {}
for n = 1, 5000 do
  local page, status = pages[n * 7 % 11 % 6 + 1], n % 19 == 0 and 404 or 200
  lines[n] = string.format("10.0.%d.%d GET %s %d %d", n % 7, n % 250, page, status, n * 31 % 900)
end

local report
for _ = 1, 40 do
  local sizes, visitors, visitor_count, failures = {}, {}, 0, 0
  for _, line in ipairs(lines) do
    local fields = {}
    for field in line:gmatch("[^ ]+") do fields[#fields + 1] = field end
    if fields[4] ~= "200" then failures = failures + 1 end
    if fields[3]:sub(1, 2) == "/p" then
      sizes[fields[3]] = (sizes[fields[3]] or 0) + tonumber(fields[5])
      if not visitors[fields[1]] then visitor_count = visitor_count + 1 end
      visitors[fields[1]] = true
    end
  end
  report = failures .. " " .. visitor_count .. " " .. sizes["/products/list"]
end
print(report)
