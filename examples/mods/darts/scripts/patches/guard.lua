-- A dart puts a guard to sleep, and guards keep apart on patrol.
return patch("guard", {
  params = { nap = param { 4, min = 0, max = 60, doc = "Seconds that a dart lasts." } },
  on = { dart = function() return "nap" end },
  -- Naming the state skips the guard's own `think`, which would see intruders.
  think = function(me) return me:is_in("nap") and "nap" end,
  states = {
    nap = { lasts = function(_, p) return p.nap end, next = "patrol" },
    patrol = { steer = budget { "separation", inherited } },
  },
})
