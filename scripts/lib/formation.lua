-- Formations round a leader. Followers take slots in order of id, so the ranks close when one goes.
local formation = {}

---@param slot integer
---@return number rank, number side
local function flank(slot) return math.ceil(slot / 2), slot % 2 == 1 and 1 or -1 end

--- Where slot 1, 2, 3… of `count` is, in spacings: x is ahead of the leader and y to its left.
---@type table<string, fun(slot: integer, count: integer): vector>
formation.shapes = {
  column = function(slot) return vec(-slot, 0) end,
  line = function(slot)
    local rank, side = flank(slot)
    return vec(0, rank * side)
  end,
  wedge = function(slot)
    local rank, side = flank(slot)
    return vec(-rank, rank * side) * 0.75
  end,
  ring = function(slot, count)
    return rotate(vec(-math.max(1, count / (2 * math.pi)), 0), 2 * math.pi * (slot - 1) / count)
  end,
}

--- Which slot is `me`'s, and how many there are. Followers have `tag`, and the leader as their target.
---@param me Me
---@param leader Target
---@param tag string
---@return integer slot, integer count
function formation.slot(me, leader, tag)
  local slot, count = 1, 1
  for _, other in ipairs(me:neighbours(math.huge, tag)) do
    if other.target == leader then
      count = count + 1
      if other.id < me.id then slot = slot + 1 end
    end
  end
  return slot, count
end

--- `me`'s place, as a target. Where an obstacle is in the way, the place is drawn in towards the leader.
---@param me Me
---@param leader Target
---@param shape string `"line"`, `"wedge"`, `"ring"` or `"column"`
---@param spacing number
---@param tag string
---@return { position: vector, velocity: vector }
function formation.place(me, leader, shape, spacing, tag)
  local lay_out = formation.shapes[shape]
    or error("there is no formation `" .. shape .. "`; try line, wedge, ring or column")
  local offset, ahead = lay_out(formation.slot(me, leader, tag)) * spacing, leader.heading or vec(1, 0)
  local place = leader.position
  for _, leg in ipairs { ahead * offset.x, perpendicular(vec(ahead.x, ahead.y)) * offset.y } do
    place = place + truncate(leg, world.cast(place, place + leg, me.radius * 1.3) or math.huge)
  end
  return { position = place, velocity = leader.velocity }
end

return formation
