local text = string.rep("Grüße aus Köln, привет мир, 你好世界! ", 500)
local counts = {}
for _ = 1, 100 do
  for c in text:gmatch("[^\128-\191][\128-\191]*") do counts[c] = (counts[c] or 0) + 1 end
end
local size = 0
for _ in pairs(counts) do size = size + 1 end
print(size .. " " .. counts["и"])
