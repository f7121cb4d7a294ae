-- Feeling a way along obstacles. A `side` is 1 to turn left and -1 to turn right.
local feelers = {}

--- The way along a surface, leaning a little off it.
---@param normal vector
---@param side number
---@param ahead vector
---@return vector
function feelers.along(normal, side, ahead)
  local way = direction(vec(normal.y, -normal.x)) * side
  -- A floor, a ceiling or the top of a sphere has no left or right.
  if math.abs(normal.z) > 0.5 then way = direction(ahead - normal * dot(ahead, normal) + vec(0.01, 0)) end
  return direction(way + normal * 0.02)
end

--- Turns to `side` along one surface after another, until the way is open for `reach`.
---@param me Me
---@param normal vector
---@param side number
---@param reach number
---@param width number
---@return vector way, boolean is_cornered
function feelers.open_way(me, normal, side, reach, width)
  local way = feelers.along(normal, side, me.heading)
  for turns = 0, 2 do
    local gap, next_normal = world.cast(me.position, me.position + way * reach, width)
    if not gap then return way, turns > 0 end
    way = feelers.along(next_normal, side, way)
  end
  return way, true
end

--- The side that needs the least turning. Dead centre, it is the right. A side already `held` is
--- kept, unless that means turning back while the other is open.
---@param me Me
---@param normal vector
---@param ahead vector
---@param held number?
---@param reach number
---@param width number
---@return number
function feelers.side(me, normal, ahead, held, reach, width)
  local easier = dot(feelers.along(normal, 1, ahead), ahead) > dot(feelers.along(normal, -1, ahead), ahead) + 0.02 and 1
    or -1
  if not held then return easier end
  if dot(feelers.along(normal, held, ahead), ahead) > -0.5 then return held end
  return world.cast(me.position, me.position + feelers.along(normal, easier, ahead) * reach, width) and held or easier
end

--- How far `me` is into its `padding` from the surface with this `normal`, from 0 to 1.
---@param me Me
---@param normal vector
---@param padding number
---@return number
function feelers.depth(me, normal, padding)
  local gap = padding > 0 and world.cast(me.position, me.position - normal * padding, me.radius)
  return gap and 1 - gap / padding or 0
end

return feelers
