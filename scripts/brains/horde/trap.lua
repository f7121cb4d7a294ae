-- Goes off when a zombie comes near, sends its `effect` to every zombie round it, and recharges.

---@type Hook
local function go_off(me, p)
  me:broadcast(p.radius, "zombie", p.effect, { centre = me.position, impulse = p.impulse })
  me:emit("went_off", p.effect)
end

return brain {
  params = {
    effect = param { "blast", doc = "The message that it sends: blast or chill." },
    trigger = param { 2, min = 0, max = 50, doc = "A zombie this near sets it off." },
    radius = param { 4, min = 0, max = 50, doc = "How far its effect reaches." },
    impulse = param { 15, min = 0, max = 200, doc = "How hard a blast pushes." },
    recharge = param { 1.5, min = 0, max = 60, doc = "Seconds before it can go off again." },
  },
  sequence = {
    { name = "armed", done = function(me, p) return me:nearest(p.trigger, "zombie") end },
    { name = "spent", enter = go_off, lasts = function(_, p) return p.recharge end },
  },
}
