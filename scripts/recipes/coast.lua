-- Keeps its velocity, whatever that is.
return recipe {
  ---@param me Me
  desire = function(me) return me.velocity end,
}
