local alphabet = "abcdefghijklmnopqrstuvwxyz"

local function rotate(text, by)
  local rotated = {}
  for i = 1, #text do
    local c = text:sub(i, i)
    local position = alphabet:find(c, 1, true)
    if position then
      local moved = (position - 1 + (by or 13)) % 26 + 1
      c = alphabet:sub(moved, moved)
    end
    rotated[i] = c
  end
  return table.concat(rotated)
end

local sentence = string.rep("pack my box with five dozen liquor jugs! ", 5)
for round = 1, 6001 do sentence = rotate(sentence, round % 26) end
print(sentence:sub(1, 20))
