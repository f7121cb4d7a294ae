-- Puts the nearest obstacle between itself and the target. With none near, it runs.
local arrival = require("lib.arrival")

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
    local spot, nearest = nil, math.huge
    for _, obstacle in ipairs(me:obstacles(p.radius)) do
      -- Feel back from beyond the obstacle to find its far side, whatever its shape.
      local away = direction(obstacle.position - target.position)
      local beyond = obstacle.position + away * (obstacle.radius + 2 * me.radius + p.distance)
      local free = world.cast(beyond, obstacle.position, me.radius + p.distance) or 0
      local behind = beyond - away * free
      if distance(behind, me.position) < nearest then
        spot, nearest = behind, distance(behind, me.position)
      end
    end
    if not spot then return direction(me.position - target.position) * me.max_speed end
    local way, left = me:route(spot)
    if not way then return nil end
    return arrival.wish(me, way, arrival.speed(me, left, 1))
  end,
}
