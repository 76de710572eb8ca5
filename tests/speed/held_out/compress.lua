local function compress(text)
  local codes, count = {}, 0
  for letter in ("abcdefgh "):gmatch(".") do
    codes[letter] = count
    count = count + 1
  end
  local output, word = {}, ""
  for position = 1, #text do
    local letter = text:sub(position, position)
    local longer = word .. letter
    if codes[longer] then
      word = longer
    else
      output[#output + 1] = codes[word]
      codes[longer] = count
      count = count + 1
      word = letter
    end
  end
  output[#output + 1] = codes[word]
  return output
end

local syllables, parts = {"bad", "cafe ", "egg", "had ", "face", "beach ", "dab"}, {}
for n = 1, 20000 do parts[n] = syllables[n * n % 101 % 7 + 1] end
local sample, check = table.concat(parts), 0
for _ = 1, 15 do
  for _, code in ipairs(compress(sample)) do check = check + code end
end
print(check)
