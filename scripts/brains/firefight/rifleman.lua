-- Takes low cover that it can reach, shoots over it, and moves up when it is its turn.
local places = require("lib.places")
local vision = require("lib.vision")

--- A move must bring it this many metres nearer the enemy.
local LEAST_GAIN = 3

---@param me Me
---@return Agent?
local function enemy_of(me) return me:nearest(80, "gunner") end

--- Returns a `claim` of the nearest cover that is `gain` metres nearer the enemy.
---@param gain number
---@return Claim
local function cover(gain)
  return function(me, p)
    local enemy = enemy_of(me)
    if not enemy then return nil end
    local limit = distance(me.position, enemy.position) - gain
    local function score(place) return distance(place, enemy.position) < limit and -distance(place, me.position) end
    local query = { radius = 16, hidden_from = enemy, crouch = p.crouch, seen_from = enemy, score = score }
    return places.spots(me, "cover", query), "cover"
  end
end

---@type Hook
local function shoot(me, p)
  local enemy = enemy_of(me)
  if enemy and vision.sees(me, enemy.position, math.huge, math.huge) then
    me:emit("shot")
    if distance(me.position, enemy.position) < p.sure_range then me:send(enemy, "hit") end
  end
end

---@param me Me
local function run_to_cover(me) me.target = me.claimed end

return brain {
  params = {
    crouch = param { 0.8, min = 0, max = 2, doc = "How tall it is when it ducks." },
    sure_range = param { 13, min = 0, max = 100, doc = "Its shots hit from this near." },
    movers = param { 2, min = 1, max = 20, doc = "How many of its team may move up at once." },
  },
  start = "take_cover",
  think = function(me) return not enemy_of(me) and "at_ease" end,
  states = {
    take_cover = { claim = cover(-math.huge), enter = run_to_cover, steer = "go_to", done = "arrived", next = "hold" },
    hold = {
      claim = function(me) return me.target, "cover" end,
      steer = "go_to",
      enter = function(me) me:face((enemy_of(me) or me).position - me.position) end,
      exit = function(me) me:face(nil) end,
      sequence = {
        { name = "duck", lasts = function() return 0.8 + math.random() end },
        { name = "shoot", enter = shoot, lasts = 0.4 },
        { name = "reload", think = function() return "dash" end, lasts = 1.5, next = "duck" },
      },
    },
    move_up = {
      claim = cover(LEAST_GAIN),
      enter = run_to_cover,
      steer = "go_to",
      done = "arrived",
      next = "hold",
      states = { dash = { claim = function(me, p) return me.team_name, "turn", p.movers end } },
    },
    at_ease = {},
  },
}
