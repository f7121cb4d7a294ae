-- Walks to the target as `go_to` does, but no faster than the room ahead allows, as people do. It bears away
-- from oncoming people, so that two streams form lanes.
-- It sets `me.speed_scale`, so that avoidance cannot hurry it. A brain that stops using it must set that back.
local go_to = require("recipes.go_to")
local headway = require("lib.headway")

--- Seconds between its looks at the crowd.
local GLANCE = 0.1
--- At a gap for one, it judges who is ahead of it by a place this many metres past its next corner.
local PAST_CORNER = 1

--- The share of its top speed that `me` may go at, and the slope by which it should bear left.
---@param me Me
---@param p Params
---@param target Target?
---@param own Record
---@return number, number
local function glance(me, p, target, own)
  if not target then return 1, 0 end
  local way, left, corner, onward = me:route(target.position, p.approach)
  if not way or left == math.huge then return 1, 0 end
  local top_speed = me.max_speed / me.speed_scale
  local takes_turns = length(onward) > 0
    and distance(me.position, corner) < p.look_ahead
    and headway.is_single_file(me, corner, onward)
  local gap = takes_turns and corner + onward * PAST_CORNER or nil
  local spacing = headway.along(me, own, way, p.look_ahead, p.look_aside, gap)
  local room = spacing - 2 * me.radius - p.standing_gap
  -- Newell's rule for following: speed grows with the room, and levels off at the top speed.
  local pace = math.clamp(1 - math.exp(-room / (top_speed * p.time_gap)), math.min(1, p.shuffle / top_speed), 1)
  return pace, left > 2 * p.slow_radius and headway.veer(me, way) or 0
end

return recipe {
  params = {
    time_gap = param { 1.7, min = 0.01, doc = "Seconds that it leaves to the one ahead, when the crowd is close." },
    standing_gap = param { 0.13, min = 0, doc = "The gap to the one ahead at which it would stand." },
    look_ahead = param { 1.4, min = 0.1, doc = "How far ahead it minds the crowd." },
    look_aside = param { 1, min = 0.1, doc = "And how far to each side." },
    shuffle = param { 0.12, min = 0.001, doc = "It never slows below this speed, so that no crowd locks." },
    slow_radius = param { 1, min = 0, doc = "As for `go_to`." },
    stop_radius = param { 0.1, min = 0, doc = "As for `go_to`." },
    approach = param { false, doc = "As for `go_to`." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  ---@param own Record
  desire = function(me, p, target, own)
    local is_glancing = (math.floor(world.time / world.dt + 0.5) + me.id) % math.ceil(0.99 * GLANCE / world.dt) == 0
    if is_glancing and me.max_speed > 0 then
      me.speed_scale, own.veer = glance(me, p, target, own)
    end
    local wish, veer = go_to.desire(me, p, target, own), own.veer or 0
    return wish and (wish + perpendicular(wish) * veer) / math.sqrt(1 + veer * veer)
  end,
}
