class Shape:
    def __init__(self, size):
        self.size = size

    def sides(self):
        return 0

    def area(self):
        return self.size * self.size

    def score(self):
        return self.area() + self.sides()


class Square(Shape):
    def sides(self):
        return 4


class Triangle(Shape):
    def sides(self):
        return 3

    def area(self):
        return self.size * (self.size + 1)


class Prism(Triangle):
    def area(self):
        return super().area() * 2


shapes = [kind(size) for size in range(1, 101) for kind in (Square, Triangle, Prism)]
print(sum(shape.score() for _ in range(6000) for shape in shapes))
