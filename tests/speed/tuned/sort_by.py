state, people = 42, []
for n in range(1, 100001):
    state = state * 48271 % 2147483647
    people.append({"id": n, "age": state % 1000})

people.sort(key=lambda person: (person["age"], person["id"]))
print(people[0]["id"], people[50000]["id"])
