local function weight(i, j) return 1.0 / ((i + j) * (i + j + 1) / 2 + i + 1) end

local function times(vector, transposed)
  local result = {}
  for i = 0, #vector - 1 do
    local sum = 0.0
    for j = 0, #vector - 1 do
      sum = sum + vector[j + 1] * (transposed and weight(j, i) or weight(i, j))
    end
    result[i + 1] = sum
  end
  return result
end

local u = {}
for i = 1, 300 do u[i] = 1.0 end
for _ = 1, 15 do u = times(times(u, false), true) end
print(string.format("%.8f", u[2] / u[1]))
