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

--- Away from what is within `padding` of `me`'s body: from 0 at that distance to 1 at a touch.
---@param me Me
---@param normal vector Of the surface last felt, which may be the world's edge.
---@param padding number
---@return vector
function feelers.push(me, normal, padding)
  local nearest = me:obstacles(me.radius + padding)[1]
  local away = nearest and direction(me.position - nearest.closest) or normal
  local gap = padding > 0 and world.cast(me.position, me.position - away * padding, me.radius)
  return away * (gap and 1 - gap / padding or 0)
end

--- A change of velocity with all of `me`'s force behind it, if anything less would end in a hit.
---@param me Me
---@param ahead vector
---@param stopping number
---@return vector?
function feelers.rescue(me, ahead, stopping)
  local gap, normal = world.cast(me.position, me.position + ahead * stopping * 1.5, me.radius * 1.02)
  if not gap then return nil end
  local closing, braking = -dot(me.velocity, normal), me.max_force / me.mass
  local room = gap * closing / me.speed - 2 * closing * world.dt
  if closing < 0.05 or closing * closing < 1.3 * braking * room then return nil end
  return normal * braking * math.max(me.response_time, world.dt)
end

return feelers
