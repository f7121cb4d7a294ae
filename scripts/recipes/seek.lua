-- Full speed at the target. It overshoots and comes back; to stop there, use arrive.
return recipe {
  ---@param me Me
  ---@param target Target?
  desire = function(me, _, target)
    if not target then return nil end
    return direction(target.position - me.position) * me.max_speed
  end,
}
