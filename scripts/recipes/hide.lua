-- Puts the nearest obstacle between itself and the target. With none near, it runs.
local arrival = require("lib.arrival")

--- Places to ask the way to. The far side of a room's own walls cannot be reached.
local MOST_TRIED = 7

return recipe {
  params = {
    radius = param { 15, min = 0, doc = "How far it looks for cover." },
    distance = param { 0.5, min = 0, doc = "How far behind the cover it stands." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  desire = function(me, p, target)
    if not target then return nil end
    local spots = {}
    for _, obstacle in ipairs(me:obstacles(p.radius)) do
      -- Feel back from beyond the obstacle to find its far side, whatever its shape.
      local away = direction(obstacle.position - target.position)
      local beyond = obstacle.position + away * (obstacle.radius + 2 * me.radius + p.distance)
      local free = world.cast(beyond, obstacle.position, me.radius + p.distance) or 0
      local behind = beyond - away * free
      if world.is_free(behind, me.radius) then table.insert(spots, behind) end
    end
    table.sort(spots, function(a, b) return distance(a, me.position) < distance(b, me.position) end)
    for at = 1, math.min(#spots, MOST_TRIED) do
      local way, left = me:route(spots[at])
      if way then return arrival.wish(me, way, arrival.speed(me, left, 1)) end
    end
    return direction(me.position - target.position) * me.max_speed
  end,
}
