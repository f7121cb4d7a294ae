-- Full speed away from where the target is going to be.
return recipe {
  params = {
    max_prediction = param { 1, min = 0, doc = "The most seconds ahead that the target's motion is trusted." },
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
    -- Predicting the threat past us would send us towards it.
    local lead = math.min(gap / math.max(me.max_speed + target.speed, 1e-6) / 2, p.max_prediction)
    return (gap > 0 and direction(away - target.velocity * lead) or me.heading) * me.max_speed, 1 - gap / p.panic_radius
  end,
}
