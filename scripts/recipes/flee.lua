-- Full speed away from the target, fading out at the edge of the panic radius.
return recipe {
  params = {
    panic_radius = param { math.huge, min = 0, doc = "Threats further off are ignored." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  desire = function(me, p, target)
    if not target then return nil end
    local away = me.position - target.position
    local gap = length(away)
    if gap >= p.panic_radius then return nil end
    return (gap > 0 and away / gap or me.heading) * me.max_speed, 1 - gap / p.panic_radius
  end,
}
