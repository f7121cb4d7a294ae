-- Full speed at where the target is going to be.
return recipe {
  params = {
    max_prediction = param { 1, min = 0, doc = "The most seconds ahead that the target's motion is trusted." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  desire = function(me, p, target)
    if not target then return nil end
    local offset = target.position - me.position
    local closing = me.max_speed - dot(target.velocity, direction(offset))
    local lead = math.min(length(offset) / math.max(closing, 1e-6), p.max_prediction)
    return direction(offset + target.velocity * lead) * me.max_speed
  end,
}
