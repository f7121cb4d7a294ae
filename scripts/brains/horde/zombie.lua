-- Chases the nearest intruder and bites. A `blast` knocks it back and hurts it, and a `chill` slows it.

---@type Hook
local function hunt(me)
  me.target = me:nearest(math.huge, "intruder")
  if me.target and distance(me.position, me.target.position) < me.radius + me.target.radius + 0.3 then return "bite" end
end

---@type Handler
local function take_blast(me, p, blast)
  me:push(direction(me.position - blast.centre) * blast.impulse)
  me.memory.health = (me.memory.health or p.health) - 1
  if me.memory.health > 0 then return "stagger" end
  if p.remains == "" then return me:despawn() end
  me:become(p.remains)
end

return brain {
  params = {
    health = param { 2, min = 1, max = 100, doc = "Blasts that it takes." },
    remains = param { "horde/crawler", doc = "The behaviour that it then becomes. With none, it goes." },
    chilled_speed = param { 0.3, min = 0, max = 1, doc = "The share of its speed that a chill leaves it." },
  },
  start = "chase",
  on = { blast = take_blast },
  states = {
    chase = {
      steer = budget { "avoid_obstacles", { "separation", weight = 0.4 }, "pursue" },
      think = hunt,
      on = { chill = function() return "chilled" end },
      start = "run",
      states = {
        run = {},
        chilled = {
          enter = function(me, p) me.speed_scale = p.chilled_speed end,
          exit = function(me) me.speed_scale = 1 end,
          lasts = 2,
        },
      },
    },
    bite = { enter = function(me) me:emit("bit", me.target) end, lasts = 0.5, cooldown = 1 },
    stagger = { lasts = 0.6 },
  },
}
