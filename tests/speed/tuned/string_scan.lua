local function count_tokens(text)
  local tokens, digits, in_word = 0, 0, false
  for i = 1, #text do
    local c = text:sub(i, i)
    if c == " " or c == "," then
      in_word = false
    else
      if not in_word then tokens = tokens + 1 end
      in_word = true
      if c >= "0" and c <= "9" then digits = digits + 1 end
    end
  end
  return tokens + digits
end

local source = string.rep("let total 42, plus 1977 over nine, ", 1000)
local sum = 0
for _ = 1, 80 do sum = sum + count_tokens(source) end
print(sum)
