-- Takes a route round every obstacle to the target, stops on it and emits `arrived`.
-- If there is no way there, it stands still, unless `approach` is set.
local arrival = require("lib.arrival")
local turning = require("lib.turning")

return recipe {
  params = {
    slow_radius = param { 2, min = 0, doc = "It slows down within this distance of the end." },
    stop_radius = param { 0.1, min = 0, doc = "This near is there. It sets off again at twice this." },
    approach = param { false, doc = "With no way there, it goes as near as it can." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  ---@param own Record
  desire = function(me, p, target, own)
    if not target then return nil end
    local way, left, corner, onward, falls_short = me:route(target.position, p.approach)
    if not way then return arrival.halt(me) end
    local has_finished = falls_short and arrival.is_settled or arrival.is_there
    local ahead = corner + onward * math.max(0, 10 * me.radius - distance(me.position, corner))
    local is_there = has_finished(me, own, target.position, left, p.stop_radius, ahead)
    if is_there or length(way) == 0 then return arrival.halt(me) end
    local speed = math.min(arrival.speed(me, left, p.slow_radius), arrival.approach_speed(me, way, corner, onward))
    if me.turning_radius > 0 and (length(onward) == 0 or me.stalled_for > 0) then
      -- It must hit the end of its route, the start of a link, or a corner that it has been circling.
      local gap = math.min(left, distance(me.position, corner))
      return turning.wish(me, way * gap, speed, left - gap > me.radius and me.radius or p.stop_radius)
    end
    return arrival.wish(me, way, speed)
  end,
}
