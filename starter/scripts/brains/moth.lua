-- Circles the nearest lamp until it is too hot, then flutters off to cool down.
return brain {
  params = { endurance = param { 6, min = 0, max = 60, doc = "Seconds that it can stand the heat." } },
  start = "drawn",
  states = {
    drawn = {
      steer = budget { "separation", "circle_round" },
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        me.target = me:nearest(50, "lamp")
        if me.time_in_state > p.endurance then return "cooling" end
      end,
    },
    cooling = {
      steer = blend { { "flee", panic_radius = 10 }, "wander" },
      ---@param me Me
      think = function(me)
        if me.time_in_state > 2 then return "drawn" end
      end,
    },
  },
}
