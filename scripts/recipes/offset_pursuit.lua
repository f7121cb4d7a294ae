-- Keeps station on the target, at an offset that turns with it.
local arrival = require("lib.arrival")

return recipe {
  params = {
    offset = param { vec(-2, 0), doc = "From the target: x is ahead of it, y to its left, z above." },
    slow_radius = param { 2, min = 0, doc = "It slows down within this distance of the end." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  desire = function(me, p, target)
    if not target then return nil end
    local ahead = target.heading or vec(1, 0)
    local left = direction(perpendicular(vec(ahead.x, ahead.y)))
    local station = target.position + ahead * p.offset.x + left * p.offset.y
    if world.space == "Volume" then station = station + vec(0, 0, p.offset.z) end
    return arrival.track(me, station, target.velocity, p.slow_radius)
  end,
}
