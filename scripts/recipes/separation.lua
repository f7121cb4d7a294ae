-- Keeps its distance: a nudge away from neighbours, harder the nearer they are.
return recipe {
  params = {
    radius = param { 1.5, min = 0, doc = "Neighbours nearer than this push." },
    tag = param { "", doc = "Only agents with this tag count. Empty is everyone." },
    fov = param { 7, min = 0, max = 7, doc = "Field of view in radians. Over 6.29 is all round." },
    most = param { 128, min = 1, doc = "Only so many of the nearest count, which keeps a pile cheap." },
  },
  ---@param me Me
  ---@param p Params
  desire = function(me, p)
    local _, _, _, push = me:flock(p.radius, p.tag, p.fov, p.most)
    local strength = length(push)
    if strength == 0 then return nil end
    return me.velocity + push * (me.max_speed / strength), math.min(strength, 1)
  end,
}
