-- Claims the nearest free spot with a tag, goes there and spends some time. It is for a state's `brain`.
local places = require("lib.places")

--- The time is kept in memory, so that an agent which is called away need not begin again.
---@param p table
---@return string
local function timer(p) return p.tag .. " for " .. p.seconds .. " s" end

---@type Hook
local function spend_time(me, p)
  if me.outcome == "arrived" then me.memory[timer(p)] = (me.memory[timer(p)] or 0) + me.since_think end
end

--- Those that are full come last, so that a crowd looks further than the nearest few.
---@type Claim
local function choose(me, p)
  ---@param place vector
  ---@param spot Agent
  local function score(place, spot)
    return -distance(place, me.position) - (#spot:holders("use") >= p.places and p.range or 0)
  end
  return places.spots(me, p.tag, { radius = p.range, score = score }), "use", p.places
end

return brain {
  params = {
    tag = param { "spot", doc = "The tag of the spots that it uses." },
    range = param { 40, min = 0, max = 1000, doc = "How far off it looks for one." },
    places = param { 1, min = 1, max = 1000, doc = "How many may use one spot at once." },
    seconds = param { 1, min = 0, max = 86400, doc = "How long it spends there." },
  },
  sequence = {
    {
      name = "use",
      claim = choose,
      enter = function(me) me.target = me.claimed end,
      steer = "go_to",
      think = spend_time,
      done = function(me, p) return me.outcome == "arrived" and me.memory[timer(p)] >= p.seconds end,
      otherwise = "use",
      exit = function(me, p, finished)
        if finished then me.memory[timer(p)] = nil end
        me.target = nil
      end,
    },
  },
}
