-- Patrols, looks into a `noise`, calls allies and surrounds an intruder. A few attack at once, and the hurt hide.
local places, vision = require("lib.places"), require("lib.vision")

---@param me Me
local function gap(me) return me.target and distance(me.position, me.target.position) or math.huge end

---@type Test
local function is_in_reach(me, p) return gap(me) < p.reach end

---@param me Me
---@param target vector|Agent
---@param state string
local function go(me, target, state)
  me.target = target
  return state
end

---@type Hook
local function look_out(me, p)
  local intruder = vision.nearest(me, p.sight, 2.4, "intruder")
  if intruder then me:broadcast(p.earshot, "ally", "alarm", intruder) end
  return intruder and go(me, intruder, "fight")
end

---@type Hook
local function strike(me, p) me:emit(is_in_reach(me, p) and "struck" or "missed", me.target) end

---@type Hook
local function turn(me) me:face(rotate(me.heading, 0.3)) end

return brain {
  params = {
    sight = param { 9, min = 0, max = 50, doc = "How far it sees." },
    earshot = param { 30, min = 0, max = 100, doc = "How far its call carries." },
    reach = param { 1.3, min = 0, max = 10, doc = "It strikes from this near." },
    attackers = param { 2, min = 0, max = 20, doc = "How many may attack one intruder at once." },
    bears = param { 2, min = 0, max = 100, doc = "With this much damage, it takes cover." },
  },
  start = "calm",
  on = { hit = function(me, _, blow) me.memory.wounds = (me.memory.wounds or 0) + blow.damage end },
  states = {
    calm = {
      start = "patrol",
      think = look_out,
      on = {
        noise = function(me, _, place) return go(me, place, "investigate") end,
        alarm = function(me, _, intruder) return go(me, intruder, "fight") end,
      },
      states = {
        patrol = { steer = budget { "avoid_obstacles", "separation", { "follow_path", speed = 0.4 } } },
        investigate = { steer = { "go_to", speed = 0.7 }, done = is_in_reach, lasts = 15, next = "look_round" },
        look_round = { think = turn, exit = function(me) me:face(nil) end, lasts = 3 },
      },
    },
    fight = {
      done = function(me, p) return gap(me) > p.earshot + p.sight end,
      states = {
        approach = { score = function(me) return gap(me) / 6 end, steer = "go_to" },
        surround = { score = 1, steer = budget { "avoid_obstacles", { "separation", radius = 3 }, "orbit" } },
        attack = {
          score = function(me) return gap(me) < 6 and 2 end,
          claim = function(me, p) return me.target, "attack", p.attackers end,
          cooldown = 2.5,
          sequence = {
            { name = "close_in", steer = "go_to", done = is_in_reach, lasts = 4 },
            { name = "wind_up", lasts = 0.45 },
            { name = "strike", enter = strike, lasts = 0.15 },
            { name = "recover", lasts = 0.6 },
          },
        },
        take_cover = {
          score = function(me, p) return (me.memory.wounds or 0) >= p.bears and 10 end,
          think = function(me) me.memory.cover = places.best(me, { hidden_from = me.target, radius = 20, count = 120 }) end,
          steer = priority { { "go_to", target = function(me) return me.memory.cover end }, "flee" },
        },
      },
    },
  },
}
