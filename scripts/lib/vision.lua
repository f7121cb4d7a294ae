-- Sight: a cone about the heading, which obstacles block.
local vision = {}

--- Whether `me` can see `point`. `fov` is the cone's whole angle, in radians.
---@param me Me
---@param point vector
---@param range number
---@param fov number
---@return boolean
function vision.sees(me, point, range, fov)
  local offset = point - me.position
  local in_cone = fov >= 2 * math.pi or dot(offset, me.heading) >= math.cos(fov / 2) * length(offset)
  return length(offset) <= range and in_cone and not world.cast(me.position, point)
end

--- The nearest agent that `me` can see, with `tag` if one is given.
---@param me Me
---@param range number
---@param fov number
---@param tag string?
---@return Agent?
function vision.nearest(me, range, fov, tag)
  local nearest = me:nearest(range, tag, function(other) return vision.sees(me, other.position, range, fov) end)
  local reach = math.min(range, 1000)
  me:draw_line(me.position, me.position + rotate(me.heading, fov / 2) * reach)
  me:draw_line(me.position, me.position + rotate(me.heading, -fov / 2) * reach)
  return nearest
end

return vision
