-- Slows behind whoever is just ahead, instead of pushing past. Put it before the entry that moves.
-- It waits for as long as they stand, so agents with one goal line up instead of settling round it.
local arrival = require("lib.arrival")

--- It looks at no more than so many of the nearest. Only a pile has more that are close enough to matter.
local MOST = 64

return recipe {
  params = {
    distance = param { 1, min = 0.01, doc = "The gap at which it begins to slow." },
    tag = param { "", doc = "Only agents with this tag count. Empty is everyone." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  desire = function(me, p, target)
    local way = target and direction(target.position - me.position) or me.heading
    local closest, pace = 0, 0
    for _, other in ipairs(me:neighbours(p.distance + 3 * me.radius, p.tag, MOST)) do
      local offset = other.position - me.position
      local closeness = 1 - (length(offset) - me.radius - other.radius) / p.distance
      -- Nobody waits for one who is coming the other way, or both would wait for ever.
      local is_ahead = dot(direction(offset), way) > 0.7 and dot(other.heading, way) > 0 and other ~= target
      if other.radius > 0 and is_ahead and closeness > closest then
        closest, pace = closeness, math.max(0, dot(other.velocity, way))
      end
    end
    if closest == 0 then return nil end
    local speed = lerp(me.max_speed, pace, math.min(1, closest * 1.5))
    return arrival.wish(me, way, speed), math.min(1, closest * 3)
  end,
}
