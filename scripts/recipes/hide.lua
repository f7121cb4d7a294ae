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
      local behind = obstacle.position
        + direction(obstacle.position - target.position) * (obstacle.radius + me.radius + p.distance)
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
