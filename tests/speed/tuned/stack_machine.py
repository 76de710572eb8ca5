def run(program):
    stack = []
    for step in program:
        match step[0]:
            case "push":
                stack.append(step[1])
            case "add":
                stack.append(stack.pop() + stack.pop())
            case "multiply":
                stack.append(stack.pop() * stack.pop() % 1009)
            case "duplicate":
                stack.append(stack[-1])
            case _:
                stack.pop()
    return stack.pop()


code = [["push", 1]]
for n in range(1, 201):
    code += [["push", n], ["add"], ["duplicate"], ["multiply"], ["duplicate"], ["drop"]]

print(sum(run(code) for _ in range(2000)))
