local words = {}
for n = 1, 5000 do words[n] = "keyword_" .. n * n % 3001 end
local counts = {}
for _ = 1, 600 do
  for _, word in ipairs(words) do counts[word] = (counts[word] or 0) + 1 end
end

local size, most = 0, 0
for _, count in pairs(counts) do
  size = size + 1
  if count > most then most = count end
end
print(size .. " " .. most)
