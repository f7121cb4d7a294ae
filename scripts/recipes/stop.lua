-- Brakes to a halt.
return recipe {
  desire = function() return vec(0, 0) end,
}
