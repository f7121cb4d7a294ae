-- Goes straight to the target, stops on it and emits `arrived`.
local arrival = require("lib.arrival")
local turning = require("lib.turning")

return recipe {
  params = {
    slow_radius = param { 2, min = 0, doc = "It slows down within this distance of the end." },
    stop_radius = param { 0.1, min = 0, doc = "This near is there. It sets off again at twice this." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  ---@param own Record
  desire = function(me, p, target, own)
    if not target then return nil end
    local offset = target.position - me.position
    local left = length(offset)
    if arrival.is_there(me, own, target.position, left, p.stop_radius) then return arrival.halt(me) end
    local speed = arrival.speed(me, left, p.slow_radius)
    if me.turning_radius > 0 then return turning.wish(me, offset, speed, p.stop_radius) end
    return arrival.wish(me, direction(offset), speed)
  end,
}
