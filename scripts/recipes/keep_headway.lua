-- Walks to the target as `go_to` does, but no faster than the room ahead allows, as people do.
-- It takes no notice of those who stand by choice or come the other way, which is for avoidance to do.
local go_to = require("recipes.go_to")

--- The distance to the nearest who is ahead along `way`, and going that way too.
---@param me Me
---@param p Params
---@param way vector
---@param reach number
---@return number
local function headway(me, p, way, reach)
  local least, edge = reach, math.cos(p.cone / 2)
  for _, other in ipairs(me:neighbours(reach)) do
    local offset = other.position - me.position
    local apart = length(offset)
    if apart < least and dot(offset, way) > edge * apart and dot(other.heading, way) > 0 and not other.idle then
      least = apart
    end
  end
  return least
end

return recipe {
  params = {
    time_gap = param { 0.5, min = 0.01, doc = "Seconds that it leaves to the one ahead." },
    standing_gap = param { 0.02, doc = "The gap between bodies at which it would stand." },
    cone = param { 1.6, min = 0, max = math.pi, doc = "Radians, about its way, within which another is ahead." },
    shuffle = param { 0.1, min = 0, doc = "It never slows below this speed, so that no crowd locks." },
    slow_radius = param { 1, min = 0, doc = "As for `go_to`." },
    stop_radius = param { 0.1, min = 0, doc = "As for `go_to`." },
    approach = param { false, doc = "As for `go_to`." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  ---@param own Record
  desire = function(me, p, target, own)
    local wish = go_to.desire(me, p, target, own)
    local way = target and me:route(target.position, p.approach)
    if not (wish and way) then return wish end
    local packed = 2 * me.radius + p.standing_gap
    local room = headway(me, p, way, packed + me.max_speed * p.time_gap) - packed
    local speed = math.max(p.shuffle, room / p.time_gap)
    if dot(wish, way) <= speed then return wish end
    return way * speed
  end,
}
