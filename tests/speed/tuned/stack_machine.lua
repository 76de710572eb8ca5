local function run(program)
  local stack, top = {}, 0
  for _, step in ipairs(program) do
    local op = step[1]
    if op == "push" then
      top = top + 1
      stack[top] = step[2]
    elseif op == "add" then
      top = top - 1
      stack[top] = stack[top + 1] + stack[top]
    elseif op == "multiply" then
      top = top - 1
      stack[top] = stack[top + 1] * stack[top] % 1009
    elseif op == "duplicate" then
      top = top + 1
      stack[top] = stack[top - 1]
    else
      top = top - 1
    end
  end
  return stack[top]
end

local code = { { "push", 1 } }
for n = 1, 200 do
  for _, step in ipairs({ { "push", n }, { "add" }, { "duplicate" }, { "multiply" }, { "duplicate" }, { "drop" } }) do
    code[#code + 1] = step
  end
end

local total = 0
for _ = 1, 2000 do total = total + run(code) end
print(total)
