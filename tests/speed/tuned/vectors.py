class Vector:
    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor)


position = Vector(0.0, 0.0)
velocity = Vector(1.0, 2.0)
gravity = Vector(0.0, -0.001)
for _ in range(300000):
    velocity = velocity * 0.999 + gravity
    position += velocity * 0.01
print(f"{position.y:.4f}")
