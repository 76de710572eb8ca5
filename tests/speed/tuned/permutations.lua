local unpack = table.unpack or unpack

local function permute(current, used, found)
  if #current == #used then
    found[#found + 1] = { unpack(current) }
    return
  end
  for i = 1, #used do
    if not used[i] then
      used[i] = true
      current[#current + 1] = i - 1
      permute(current, used, found)
      current[#current] = nil
      used[i] = false
    end
  end
end

local all, used = {}, {}
for i = 1, 9 do used[i] = false end
permute({}, used, all)
print(#all .. " " .. table.concat(all[100001]))
