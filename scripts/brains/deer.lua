-- Grazes with the herd, and runs from wolves.
return brain {
  params = {
    panic_radius = param { 8, min = 0, max = 50, doc = "It runs from a wolf this near." },
    calm_radius = param { 14, min = 0, max = 50, doc = "It calms down once no wolf is this near." },
  },
  start = "graze",
  states = {
    graze = {
      steer = budget {
        "avoid_obstacles",
        { "separation", speed = 0.3 },
        blend {
          { "cohesion", tag = "deer", radius = 10, speed = 0.2, weight = 0.15 },
          { "alignment", tag = "deer", speed = 0.2, weight = 0.3 },
          { "wander", speed = 0.2 },
        },
      },
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        me.target = me:nearest(p.panic_radius, "wolf")
        if me.target then return "run" end
      end,
    },
    run = {
      steer = budget {
        "avoid_obstacles",
        "separation",
        blend { "evade", { "alignment", tag = "deer", weight = 0.4 } },
      },
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        me.target = me:nearest(math.max(p.calm_radius, p.panic_radius), "wolf")
        if not me.target then return "graze" end
      end,
    },
  },
}
