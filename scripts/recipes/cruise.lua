-- Full speed, straight on.
return recipe {
  ---@param me Me
  desire = function(me) return me.heading * me.max_speed end,
}
