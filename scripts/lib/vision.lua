-- Sight: a cone about the heading, which obstacles and a level's walls and floors block.
local vision = {}

--- A standing person's eyes are this many metres above the ground.
local EYE_HEIGHT = 1.6

--- Returns the point `height` above `place`. That is eye height by default, or none in a volume.
---@param place vector
---@param height number?
---@return vector
function vision.above(place, height) return place + vec(0, 0, height or (world.space == "Volume" and 0 or EYE_HEIGHT)) end

--- Whether `me` can see someone who stands at `point`.
---@param me Me
---@param point vector
---@param range number
---@param fov number The cone's whole angle, in radians.
---@param eye_height number? How far above `me` its eyes are.
---@param their_height number? How far above `point` it looks. It is `eye_height` by default.
---@return boolean
function vision.sees(me, point, range, fov, eye_height, their_height)
  local offset = point - me.position
  local in_cone = fov >= 2 * math.pi or dot(offset, me.heading) >= math.cos(fov / 2) * length(offset)
  return length(offset) <= range
    and in_cone
    and world.sees(vision.above(me.position, eye_height), vision.above(point, their_height or eye_height))
end

--- The nearest agent that `me` can see, with `tag` if one is given.
---@param me Me
---@param range number
---@param fov number
---@param tag string?
---@param eye_height number?
---@param their_height number?
---@return Agent?
function vision.nearest(me, range, fov, tag, eye_height, their_height)
  ---@param other Agent
  local function is_seen(other) return vision.sees(me, other.position, range, fov, eye_height, their_height) end
  local nearest = me:nearest(range, tag, is_seen)
  local reach = math.min(range, 1000)
  me:draw_line(me.position, me.position + rotate(me.heading, fov / 2) * reach)
  me:draw_line(me.position, me.position + rotate(me.heading, -fov / 2) * reach)
  return nearest
end

return vision
