import math


class Body:
    def __init__(self, x, y, z, mass):
        self.x, self.y, self.z = x, y, z
        self.vx = self.vy = self.vz = 0.0
        self.mass = mass


def advance(bodies, dt):
    count = len(bodies)
    for i in range(count - 1):
        a = bodies[i]
        for j in range(i + 1, count):
            b = bodies[j]
            dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
            squared = dx * dx + dy * dy + dz * dz + 0.5
            pull = dt / (squared * math.sqrt(squared))
            a.vx -= dx * b.mass * pull
            a.vy -= dy * b.mass * pull
            a.vz -= dz * b.mass * pull
            b.vx += dx * a.mass * pull
            b.vy += dy * a.mass * pull
            b.vz += dz * a.mass * pull
    for body in bodies:
        body.x += dt * body.vx
        body.y += dt * body.vy
        body.z += dt * body.vz


system = [Body(k * 1.5, k * k * 0.25, 3.0 / k, k * 0.5) for k in range(1, 6)]
for _ in range(100000):
    advance(system, 0.001)
print(f"{system[0].x:.6f}")
