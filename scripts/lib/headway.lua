-- The room that an agent has ahead of it in a crowd. `keep_headway` is built on this.
local headway = {}

--- How much of what it remembers of the crowd each look replaces.
local LEARNING = 0.1

--- Metres from `me` along `way` to an edge that wraps, where its senses stop.
---@param me Me
---@param way vector
---@return number
local function to_wrapping_edge(me, way)
  local bounds = world.bounds
  if not bounds or bounds.edge ~= "Wrap" then return math.huge end
  local low, high = me.position - bounds.min, bounds.max - me.position
  local by_x = (way.x > 0 and high.x or low.x) / math.max(math.abs(way.x), 1e-9)
  local by_y = (way.y > 0 and high.y or low.y) / math.max(math.abs(way.y), 1e-9)
  return math.max(0, math.min(by_x, by_y))
end

--- Metres of open ground beside `me`, up to `most`. It looks a `stride` on as well, as a doorway is no corridor.
---@param me Me
---@param stride vector
---@param side vector
---@param most number
---@return number
local function open_ground(me, stride, side, most)
  local to_wall = world.cast(me.position, me.position + side * most)
  if to_wall then
    local further = me.position + stride
    to_wall = math.max(to_wall, world.cast(further, further + side * most) or most)
  end
  return math.min(to_wall or most, to_wrapping_edge(me, side))
end

--- People count for less with distance, down to nothing at `most`. This is the share of that weight which
--- lies within `metres`.
---@param metres number
---@param most number
---@return number
local function share_within(metres, most)
  local rest = 1 - math.min(1, metres / most)
  return 1 - rest * rest
end

--- Metres from one to the next, if those ahead of `me` stood in lanes as wide as it is.
---@param me Me
---@param own Record
---@param way vector A unit vector.
---@param ahead number How far it looks that way.
---@param aside number And to each side.
---@return number
function headway.along(me, own, way, ahead, aside)
  local side, stride = perpendicular(way), way * 2 * me.radius
  local left, right = open_ground(me, stride, side, aside), open_ground(me, stride, -side, aside)
  local people = 0
  for _, other in ipairs(me:neighbours(math.sqrt(ahead * ahead + aside * aside))) do
    local offset = other.position - me.position
    local along, across = dot(offset, way), dot(offset, side)
    if along > 0 and along < ahead and across < left and across > -right then
      people = people + (1 - along / ahead) * (1 - math.abs(across) / aside)
    end
  end
  local width = aside * (share_within(left, aside) + share_within(right, aside)) / 2
  local density = people / (ahead / 2 * math.max(width, me.radius))
  -- Where it cannot see, it takes the crowd to go on as it did.
  local unseen = 1 - share_within(to_wrapping_edge(me, way), ahead)
  local remembered = own.density or density / math.max(1 - unseen, 0.1)
  if unseen == 0 and world.bounds then own.density = lerp(remembered, density, LEARNING) end
  return 1 / math.max((density + unseen * remembered) * 2 * me.radius, 1e-6)
end

return headway
