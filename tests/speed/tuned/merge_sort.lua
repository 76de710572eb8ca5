local function append(target, source, first, last)
  for i = first, last do target[#target + 1] = source[i] end
  return target
end

local function merge(left, right)
  local merged, i, j = {}, 1, 1
  while i <= #left and j <= #right do
    if left[i] <= right[j] then
      merged[#merged + 1], i = left[i], i + 1
    else
      merged[#merged + 1], j = right[j], j + 1
    end
  end
  return append(append(merged, left, i, #left), right, j, #right)
end

local function merge_sort(items)
  if #items <= 1 then return items end
  local middle = math.floor(#items / 2)
  return merge(merge_sort(append({}, items, 1, middle)), merge_sort(append({}, items, middle + 1, #items)))
end

local numbers = {}
for n = 1, 200000 do numbers[n] = n * 7919 % 100003 end
print(merge_sort(numbers)[123457])
