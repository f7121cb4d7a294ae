-- The room that an agent has ahead of it in a crowd. `keep_headway` is built on this.
local headway = {}

--- How much of what it remembers of the crowd each look replaces.
local LEARNING = 0.1
--- It looks at no more than so many of the nearest. Only a pile has more that are close enough to matter.
local MOST = 256

--- Someone who comes the other way counts for this share of a person, as they will soon have passed.
local ONCOMING_WEIGHT = 0.25
--- Two people are going opposite ways if the cosine between their ways is under this. Those who merge at a door are not.
local OPPOSITE = -0.9
--- People close up in single file, so a narrower gap counts as this many metres wide.
local LEAST_WIDTH = 0.45
--- It begins to make room for oncoming people this many metres off, which is over a second before they meet.
local VEER_AHEAD = 4
--- It minds those within this many metres of its line. More would press each stream into a single file.
local VEER_ASIDE = 0.6
--- It goes left only round someone who is this many metres to its right, so that two who meet choose alike.
local RIGHT_BIAS = 0.1
--- One person who is straight ahead, and close, turns it by this slope. No crowd turns it by more than the second.
local VEER_SLOPE, MOST_VEER_SLOPE = 0.4, 0.6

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
---@param gap vector? A place that people pass one at a time. Those who are further from it come after `me`.
---@return number
function headway.along(me, own, way, ahead, aside, gap)
  local side, stride = perpendicular(way), way * 2 * me.radius
  local left, right = open_ground(me, stride, side, aside), open_ground(me, stride, -side, aside)
  local people = 0
  for _, other in ipairs(me:neighbours(math.sqrt(ahead * ahead + aside * aside), nil, MOST)) do
    local offset = other.position - me.position
    local along, across = dot(offset, way), dot(offset, side)
    local is_in_view = other.radius > 0 and along > 0 and along < ahead and across < left and across > -right
    if is_in_view and (not gap or distance(other.position, gap) < distance(me.position, gap)) then
      local weight = dot(other.heading, way) < OPPOSITE and ONCOMING_WEIGHT or 1
      people = people + weight * (1 - along / ahead) * (1 - math.abs(across) / aside)
    end
  end
  local width = aside * (share_within(left, aside) + share_within(right, aside)) / 2
  local density = people / (ahead / 2 * math.max(width, math.min(LEAST_WIDTH, aside), me.radius))
  -- Where it cannot see, it takes the crowd to go on as it did.
  local unseen = 1 - share_within(to_wrapping_edge(me, way), ahead)
  local remembered = own.density or density / math.max(1 - unseen, 0.1)
  if unseen == 0 and world.bounds then own.density = lerp(remembered, density, LEARNING) end
  return 1 / math.max((density + unseen * remembered) * 2 * me.radius, 1e-6)
end

--- Whether walls leave room for only one at a time, just past `corner`.
---@param me Me
---@param corner vector
---@param onward vector
---@return boolean
function headway.is_single_file(me, corner, onward)
  local width = 2 * me.radius
  local side = perpendicular(onward) * width
  for strides = 0, 2 do
    local place = corner + onward * width * strides
    local left, right = world.cast(place, place + side, me.radius), world.cast(place, place - side, me.radius)
    if left and right and left + right < width then return true end
  end
  return false
end

--- The slope by which `me` should bear left of `way`, to keep out of the line of oncoming people. Lanes form from this.
---@param me Me
---@param way vector A unit vector.
---@return number
function headway.veer(me, way)
  local side, leftward = perpendicular(way), 0
  for _, other in ipairs(me:neighbours(VEER_AHEAD, nil, MOST)) do
    local offset = other.position - me.position
    local along, across = dot(offset, way), dot(offset, side)
    local is_in_line = along > 0 and math.abs(across) < VEER_ASIDE and other.radius > 0
    if is_in_line and not other.idle and dot(other.heading, way) < OPPOSITE then
      local nearness = (1 - along / VEER_AHEAD) * (1 - math.abs(across) / VEER_ASIDE)
      leftward = leftward + (across > -RIGHT_BIAS and -nearness or nearness)
    end
  end
  return math.clamp(leftward * VEER_SLOPE, -MOST_VEER_SLOPE, MOST_VEER_SLOPE)
end

return headway
