-- Runs from its target until that is far off, and then gets its breath back. It is for a state's `brain`.
return brain {
  params = {
    safe_distance = param { 10, min = 0, max = 100, doc = "It stops running this far from its target." },
    rest = param { 3, min = 0, max = 600, doc = "Seconds that it then stands still." },
  },
  sequence = {
    {
      name = "run",
      steer = budget { "avoid_obstacles", { "flee", panic_radius = 100 } },
      done = function(me, p) return not me.target or distance(me.position, me.target.position) > p.safe_distance end,
      lasts = 10,
    },
    { name = "recover", enter = function(me) me.target = nil end, lasts = function(_, p) return p.rest end },
  },
}
