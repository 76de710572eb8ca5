local function check(n)
  if n % 3 == 0 then error("bad value", 0) end
  return n % 10
end

local total, failures = 0, 0
for n = 1, 1500000 do
  local ok, result = pcall(check, n)
  if ok then total = total + result else failures = failures + 1 end
end
print(total .. " " .. failures)
