-- Suspicion that rises with what an agent sees and hears, and fades. It is `me.memory.suspicion`, from 0 to 1, and
-- `me.memory.last_known` is where the cause was.
local vision = require("lib.vision")

local perception = {}

--- At the edge of its sight, it grows suspicious at this share of the rate that it does close by.
local RATE_AT_EDGE = 0.5

--- Returns a brain's params: those that this module reads, and the brain's `own`, which may replace them.
---@param own table?
---@return table
function perception.params(own)
  local params = {
    looks_for = param { "intruder", doc = "The tag of those that make it suspicious." },
    sight = param { 12, min = 0, max = 200, doc = "How far it sees." },
    fov = param { 2, min = 0, max = 7, doc = "How wide it sees, in radians." },
    notice_time = param { 0.6, min = 0.01, max = 60, doc = "Seconds that it takes to be sure of someone close by." },
    forget_time = param { 10, min = 0.01, max = 600, doc = "Seconds in which full suspicion fades away." },
    hearing = param { 12, min = 0, max = 200, doc = "How far off it hears a noise of loudness 1." },
    muffling = param { 0.5, min = 0, max = 1, doc = "The share of that distance that is left behind a wall." },
  }
  for name, value in pairs(own or {}) do
    params[name] = value
  end
  return params
end

--- Changes its suspicion by `amount`. With a `place`, that becomes the last known position.
---@param me Me
---@param amount number
---@param place vector?
function perception.suspect(me, amount, place)
  me.memory.suspicion = math.clamp((me.memory.suspicion or 0) + amount, 0, 1)
  if place then me.memory.last_known = place end
end

--- Call it in each `think`. Returns the nearest that it can see now, however little it suspects so far.
---@param me Me
---@param p Params
---@return Agent?
function perception.look(me, p)
  local seen = vision.nearest(me, p.sight, p.fov, p.looks_for)
  if seen then
    local farness = distance(me.position, seen.position) / math.max(p.sight, 1e-6)
    perception.suspect(me, (1 - farness * (1 - RATE_AT_EDGE)) * me.since_think / p.notice_time, seen.position)
  else
    perception.suspect(me, -me.since_think / p.forget_time)
  end
  return seen
end

--- Handles a noise. Close by, it makes the agent sure, and at the edge of its hearing it adds nothing.
---@param me Me
---@param p Params
---@param noise any Where it came from, or `{ position = …, loudness = … }`.
function perception.hear(me, p, noise)
  local place, loudness = noise, 1
  if typeof(noise) == "table" then
    place, loudness = noise.position, not noise.id and noise.loudness or 1
  end
  if typeof(place) ~= "vector" then return end
  local is_clear = world.sees(vision.above(me.position), vision.above(place))
  local reach = p.hearing * loudness * (is_clear and 1 or p.muffling)
  local gap = distance(me.position, place)
  if gap < reach then perception.suspect(me, 1 - gap / reach, place) end
end

return perception
