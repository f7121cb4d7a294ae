-- Flies round the target, drifting in or out until it is at the right distance.
return recipe {
  params = { radius = param { 3, min = 0.5, max = 20, doc = "How far from the target it flies." } },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  desire = function(me, p, target)
    if not target then return nil end -- nil abstains
    local out = me.position - target.position
    return perpendicular(direction(out)) * me.max_speed + direction(out) * (p.radius - length(out)) * 3
  end,
}
