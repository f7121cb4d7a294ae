-- Circles the target.
return recipe {
  params = {
    radius = param { 5, min = 0.01, doc = "The circle's size." },
    clockwise = param { false, doc = "Which way round." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  desire = function(me, p, target)
    if not target then return nil end
    local out = me.position - target.position
    local level = vec(out.x, out.y)
    local outward = length(level) > 0 and direction(level) or vec(1, 0)
    local round = perpendicular(outward) * (p.clockwise and -1 or 1)
    local speed = math.min(me.max_speed, 0.9 * math.sqrt(me.max_force / me.mass * p.radius))
    -- The last term is the pull that keeps it turning.
    local inward = (length(level) - p.radius) * 2 + speed * speed / p.radius * math.max(me.response_time, world.dt)
    return target.velocity + round * speed - outward * math.clamp(inward, -2 * speed, 2 * speed) - vec(0, 0, out.z)
  end,
}
