-- Has the tag `grass` until it gets a `bite`, and again once it has regrown.
return brain {
  params = { regrows_in = param { 30, min = 0, max = 600, doc = "Seconds, give or take a half." } },
  start = "ripe",
  states = {
    ripe = {
      enter = function(me) me:set_tag("grass", true) end,
      exit = function(me) me:set_tag("grass", false) end,
      on = { bite = function() return "bare" end },
    },
    bare = { lasts = function(_, p) return p.regrows_in * (0.5 + math.random()) end, next = "ripe" },
  },
}
