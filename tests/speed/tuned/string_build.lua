local size = 0
for page = 1, 400 do
  local lines = {}
  for line = 1, 1500 do
    lines[line] = "page " .. page .. ", line " .. line .. ": " .. line * page .. "\n"
  end
  size = size + #table.concat(lines)
end
print(size)
