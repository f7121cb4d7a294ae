-- Trails behind the target, and steps out of its way.
local arrival = require("lib.arrival")

return recipe {
  params = {
    distance = param { 2, min = 0, doc = "How far behind it follows." },
    clearance = param { 1.5, min = 0, doc = "Half the width of the lane that it leaves the leader." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  ---@param own Record
  desire = function(me, p, target, own)
    if not target then return nil end
    local ahead, offset = target.heading or vec(1, 0), me.position - target.position
    local along = dot(offset, ahead)
    local aside = offset - ahead * along
    if along > 0 and along < p.distance + target.speed and length(aside) < p.clearance then
      return (length(aside) > 0.01 and direction(aside) or -perpendicular(ahead)) * me.max_speed
    end
    local spot = target.position - ahead * p.distance
    local is_resting = target.speed < 0.01 and arrival.is_settled(me, own, spot, distance(spot, me.position), 0.05)
    return is_resting and arrival.halt(me) or arrival.track(me, spot, target.velocity, p.distance)
  end,
}
