local function advance(bodies, dt)
  local count = #bodies
  for i = 1, count - 1 do
    local a = bodies[i]
    for j = i + 1, count do
      local b = bodies[j]
      local dx, dy, dz = a.x - b.x, a.y - b.y, a.z - b.z
      local squared = dx * dx + dy * dy + dz * dz + 0.5
      local pull = dt / (squared * math.sqrt(squared))
      a.vx = a.vx - dx * b.mass * pull
      a.vy = a.vy - dy * b.mass * pull
      a.vz = a.vz - dz * b.mass * pull
      b.vx = b.vx + dx * a.mass * pull
      b.vy = b.vy + dy * a.mass * pull
      b.vz = b.vz + dz * a.mass * pull
    end
  end
  for _, body in ipairs(bodies) do
    body.x = body.x + dt * body.vx
    body.y = body.y + dt * body.vy
    body.z = body.z + dt * body.vz
  end
end

local system = {}
for k = 1, 5 do
  system[k] = { x = k * 1.5, y = k * k * 0.25, z = 3.0 / k, vx = 0.0, vy = 0.0, vz = 0.0, mass = k * 0.5 }
end
for _ = 1, 100000 do advance(system, 0.001) end
print(string.format("%.6f", system[1].x))
