class Entry:
    def __init__(self, key):
        self.key = key
        self.left = self.right = None


class Tree:
    def __init__(self):
        self.root = None

    def add(self, key):
        self.root = self.insert(self.root, key)

    def insert(self, node, key):
        if node is None:
            return Entry(key)
        if key < node.key:
            node.left = self.insert(node.left, key)
        elif key > node.key:
            node.right = self.insert(node.right, key)
        return node

    def has(self, key):
        node = self.root
        while node is not None:
            if key == node.key:
                return True
            node = node.left if key < node.key else node.right
        return False


tree, state, hits = Tree(), 5, 0
for _ in range(60000):
    state = state * 48271 % 2147483647
    hits += tree.has(state % 30011)
    tree.add(state % 29989)
print(hits)
