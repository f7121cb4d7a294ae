-- Turns back before the edge of the world's bounds.
return recipe {
  params = {
    margin = param { 2, min = 0.01, doc = "It begins to turn this far from the edge." },
    look_ahead = param { 0.6, min = 0, doc = "Seconds ahead that it looks." },
  },
  ---@param me Me
  ---@param p Params
  desire = function(me, p)
    local bounds = world.bounds
    if not bounds then return nil end
    local inset = vector.min(vec(1, 1, 1) * (p.margin + me.radius), (bounds.max - bounds.min) / 2)
    local soon = me.position
      + me.velocity * math.max(p.look_ahead, me.speed * me.mass / math.max(me.max_force, 1e-6) / 2)
    local back = vector.min(vector.max(soon, bounds.min + inset), bounds.max - inset) - soon
    if world.space == "Plane" or bounds.min.z == bounds.max.z then back = vec(back.x, back.y) end
    if length(back) == 0 then return nil end
    local inward = direction(back)
    local along = me.velocity - inward * dot(me.velocity, inward)
    return along + inward * math.max(me.speed, me.max_speed / 4), math.min(1, length(back) / p.margin)
  end,
}
