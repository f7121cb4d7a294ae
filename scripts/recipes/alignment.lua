-- Goes the way that its neighbours are going.
return recipe {
  params = {
    radius = param { 4, min = 0, doc = "Neighbours within this count." },
    tag = param { "", doc = "Only agents with this tag count. Empty is everyone." },
    fov = param { 7, min = 0, max = 7, doc = "Field of view in radians. Over 6.29 is all round." },
    most = param { 128, min = 1, doc = "Only so many of the nearest count, which keeps a pile cheap." },
  },
  ---@param me Me
  ---@param p Params
  desire = function(me, p)
    local count, centre, velocity = me:flock(p.radius, p.tag, p.fov, p.most)
    local speed = length(velocity)
    if count == 0 or speed == 0 then return nil end
    local out = length(centre - me.position) / (p.radius + 1e-9)
    return velocity * (me.max_speed / speed), math.min(1, 4 - 4 * out)
  end,
}
