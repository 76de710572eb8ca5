local function build(n, seed)
  local rows = {}
  for i = 1, n do
    local row = {}
    for j = 1, n do row[j] = ((i - 1) * seed + j - 1) % 17 end
    rows[i] = row
  end
  return rows
end

local function multiply(a, b, n)
  local product = {}
  for i = 1, n do
    product[i] = {}
    for j = 1, n do
      local sum = 0
      for k = 1, n do sum = sum + a[i][k] * b[k][j] end
      product[i][j] = sum
    end
  end
  return product
end

local result = multiply(build(250, 3), build(250, 7), 250)
print(result[18][43] + result[250][250])
