local seen, state, hits = {}, 1, 0
for _ = 1, 2000000 do
  state = state * 48271 % 2147483647
  local key = state % 50021 * 31
  if seen[key] ~= nil then
    hits = hits + seen[key]
    seen[key] = nil
  else
    seen[key] = state % 10
  end
end
print(hits)
