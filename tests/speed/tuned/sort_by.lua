local state, people = 42, {}
for id = 1, 100000 do
  state = state * 48271 % 2147483647
  people[id] = { id = id, age = state % 1000 }
end

table.sort(people, function(a, b)
  if a.age == b.age then return a.id < b.id end
  return a.age < b.age
end)
print(people[1].id .. " " .. people[50001].id)
