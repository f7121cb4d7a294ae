-- Eats, drinks, flees and breeds, whichever it needs most. Hunger or thirst of 1 kills it, as do age and a `bite`.

---@param me Me
---@param cause string
local function die(me, cause)
  me:emit("died", cause)
  me:despawn()
end

---@type Hook
local function live(me, p)
  local body = me.memory
  body.hunger = (body.hunger or 0.5) + me.since_think / p.starves_in
  body.thirst = (body.thirst or (0.5 * math.random())) + me.since_think / p.dries_in
  body.age = (body.age or 0) + me.since_think / p.lifespan
  body.food, body.threat = me:nearest(p.sight, p.food), me:nearest(p.wariness, p.threat)
  for _, cause in ipairs { "hunger", "thirst", "age" } do
    if body[cause] >= 1 then return die(me, cause) end
  end
end

---@param me Me
local function is_touching(me) return me.target and distance(me.position, me.target.position) < me.target.radius + 1 end

---@type Hook
local function feed(me, p)
  if not is_touching(me) or not me.target:has_tag(p.food) then return end
  me:send(me.target, "bite")
  me.memory.hunger = math.max(0, me.memory.hunger - p.meal)
  return "digest"
end

---@type Score
local function fear(me, p)
  local threat = me.memory.threat
  -- Scores are also asked for between thoughts, and by then the threat may have died.
  return threat and threat.alive and p.wariness > 0 and 2 - distance(me.position, threat.position) / p.wariness
end

---@type Score
local function broodiness(me, p)
  local is_fit = me.memory.age > 0.15 and me.memory.hunger < 0.35
  return is_fit and #me:neighbours(p.territory, p.young) < p.crowd and 0.6
end

---@type Hook
local function give_birth(me, p)
  me.memory.hunger = me.memory.hunger + 0.25
  me:spawn(p.young, me.position, { heading = -me.heading })
end

---@param recipe Entry
local function move(recipe) return budget { "avoid_obstacles", "separation", recipe } end

return brain {
  params = {
    food = param { "grass", doc = "The tag of what it eats." },
    threat = param { "fox", doc = "The tag of what it fears." },
    young = param { "ecosystem/rabbit", doc = "The behaviour of its young." },
    sight = param { 15, min = 0, max = 100, doc = "It sees food this near." },
    wariness = param { 6, min = 0, max = 50, doc = "It fears a threat this near." },
    stamina = param { 8, min = 0, max = 60, doc = "Seconds for which it goes after one meal." },
    meal = param { 0.35, min = 0, max = 1, doc = "The hunger that a meal takes away." },
    starves_in = param { 50, min = 1, max = 600, doc = "Seconds from fed to dead." },
    dries_in = param { 120, min = 1, max = 600, doc = "Seconds from watered to dead." },
    lifespan = param { 150, min = 1, max = 3600, doc = "Seconds." },
    breeds_every = param { 20, min = 0, max = 600, doc = "The fewest seconds between births." },
    territory = param { 6, min = 0, max = 100, doc = "Its kind within this distance are its neighbours." },
    crowd = param { 5, min = 0, max = 100, doc = "With this many neighbours, it does not breed." },
  },
  think = live,
  on = { bite = function(me) die(me, "eaten") end },
  states = {
    roam = { score = 0.2, steer = move { "wander", speed = 0.3 } },
    eat = {
      score = function(me) return me.memory.hunger end,
      claim = function(me) return me.memory.food, "meal" end,
      enter = function(me) me.target = me.memory.food end,
      steer = move("pursue"),
      think = feed,
      done = function(me) return not me.target end,
      lasts = function(_, p) return p.stamina end,
      cooldown = 1,
    },
    digest = { lasts = 1 },
    drink = {
      score = function(me) return me.memory.thirst end,
      enter = function(me) me.target = me:nearest(math.huge, "water") end,
      steer = move("seek"),
      think = function(me) me.memory.thirst = is_touching(me) and 0 or me.memory.thirst end,
    },
    flee = { score = fear, think = function(me) me.target = me.memory.threat end, steer = move("evade") },
    breed = { score = broodiness, enter = give_birth, lasts = 1, cooldown = function(_, p) return p.breeds_every end },
  },
}
