-- Chases the runner. The game sends it to `stunned`, and it comes round by itself.
return brain {
  params = { stun_seconds = param { 2, min = 0 } },
  start = "chase",
  states = {
    chase = {
      ---@param me Me
      think = function(me)
        local runner = me:nearest(100, "runner")
        me.target = runner
        if runner and distance(me.position, runner.position) < me.radius + runner.radius + 0.15 then
          me:emit("tagged")
          me:despawn()
        end
      end,
      steer = { "go_to" },
    },
    stunned = {
      ---@param p Params
      lasts = function(_, p) return p.stun_seconds end,
      next = "chase",
    },
  },
}
