class Link:
    def __init__(self, value):
        self.value = value
        self.before = self.after = self

    def attach(self, link):
        link.before, link.after = self, self.after
        self.after.before = link
        self.after = link


def survivor(count):
    current = Link(1)
    for value in range(count, 1, -1):
        current.attach(Link(value))
    for _ in range(count // 2):
        current = current.after.after
        current.before.after = current.after
        current.after.before = current.before
    return current.after.value


print(sum(survivor(100 + turn % 100) for turn in range(1, 3001)))
