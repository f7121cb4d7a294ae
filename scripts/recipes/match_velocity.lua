-- Moves as the target moves.
return recipe {
  ---@param target Target?
  desire = function(_, _, target)
    if not target then return nil end
    return target.velocity
  end,
}
