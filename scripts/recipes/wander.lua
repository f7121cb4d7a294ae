-- Ambles on, steering at a point that drifts round a circle ahead.
--- A random walk that strays as far in a second at any step rate, and is drawn back towards 0.
---@param angle number?
---@param jitter number
---@return number
local function drift(angle, jitter)
  local dt = world.dt
  return (angle or 0) / (1 + dt) + (math.random() - 0.5) * jitter * math.sqrt(12 * dt)
end

return recipe {
  params = {
    distance = param { 6, min = 0, doc = "How far ahead the circle is. Further is straighter." },
    radius = param { 1, min = 0, doc = "The circle's size. Bigger turns harder." },
    jitter = param { 1, min = 0, doc = "How fast the point drifts, in radians in a second." },
  },
  ---@param me Me
  ---@param p Params
  ---@param own Record
  desire = function(me, p, _, own)
    local angle = drift(own.angle, p.jitter)
    own.angle = angle
    local point = me.heading * p.distance + rotate(me.heading, angle) * p.radius
    if world.space == "Volume" then
      local climb = drift(own.climb, p.jitter)
      own.climb = climb
      -- It tends to level out, as birds and fish do.
      point = point + vec(0, 0, (math.sin(climb) / 2 - me.heading.z) * p.radius)
    end
    return direction(point) * me.max_speed
  end,
}
