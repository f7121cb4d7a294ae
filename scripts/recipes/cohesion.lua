-- Heads for the middle of its neighbours, less keenly the nearer it is.
return recipe {
  params = {
    radius = param { 6, min = 0, doc = "Neighbours within this count." },
    tag = param { "", doc = "Only agents with this tag count. Empty is everyone." },
    fov = param { 7, min = 0, max = 7, doc = "Field of view in radians. Over 6.29 is all round." },
    most = param { 128, min = 1, doc = "Only so many of the nearest count, which keeps a pile cheap." },
  },
  ---@param me Me
  ---@param p Params
  desire = function(me, p)
    local _, centre = me:flock(p.radius, p.tag, p.fov, p.most)
    local offset = centre - me.position
    local gap = length(offset)
    if gap == 0 then return nil end
    local out = gap / math.min(p.radius, 1000 + gap * 2)
    return offset * (me.max_speed / gap), math.min(1, 2 * out, 4 - 4 * out)
  end,
}
