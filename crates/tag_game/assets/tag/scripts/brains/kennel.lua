-- Lets out a hound now and then.
return brain {
  params = { interval = param { 5, min = 0.1 } },
  start = "wait",
  states = {
    wait = {
      ---@param me Me
      enter = function(me) me:spawn("hound", me.position) end,
      ---@param p Params
      lasts = function(_, p) return p.interval end,
      next = "wait",
    },
  },
}
