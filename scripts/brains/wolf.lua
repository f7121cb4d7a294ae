-- Prowls, chases the nearest prey until it catches it or tires, then rests.
return brain {
  params = {
    sight = param { 14, min = 0, max = 50, doc = "It chases prey this near." },
    stamina = param { 6, min = 0, max = 30, doc = "Seconds that a chase can last." },
    rest = param { 4, min = 0, max = 30, doc = "Seconds of rest after a chase." },
  },
  start = "prowl",
  states = {
    prowl = {
      steer = budget { "avoid_obstacles", "separation", { "wander", speed = 0.45 } },
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        me.target = me:nearest(p.sight, "prey")
        if me.target then return "chase" end
      end,
    },
    chase = {
      steer = budget { "avoid_obstacles", { "separation", tag = "wolf", radius = 3 }, "pursue" },
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        local prey = me:nearest(p.sight * 1.5, "prey")
        me.target = prey
        if not prey then return "rest" end
        if distance(me.position, prey.position) < me.radius + prey.radius + 0.3 then
          me:emit("caught", prey)
          return "rest"
        end
      end,
      lasts = function(_, p) return p.stamina end,
      next = "rest",
    },
    rest = { enter = function(me) me.target = nil end, lasts = function(_, p) return p.rest end },
  },
}
