-- Formations round a leader. Each slot goes to the follower that is nearest, so the ranks close when one goes.
local formation = {}

---@param slot integer
---@return number rank, number side
local function flank(slot) return math.ceil(slot / 2), slot % 2 == 1 and 1 or -1 end

--- Where slot 1, 2, 3… of `count` is, in spacings: x is ahead of the leader and y to its left.
--- This and `slot` are for formations of your own in which each follower keeps its slot.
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
  box = function(slot, count)
    local across = math.ceil(math.sqrt(count))
    return vec(-math.ceil(slot / across), (slot - 1) % across - (across - 1) / 2)
  end,
}

--- Which slot is `me`'s in order of id, and how many there are. Followers have `tag`, and the leader as their target.
---@param me Me
---@param leader Target
---@param tag string
---@return integer slot, integer count
function formation.slot(me, leader, tag)
  local slot, count = 1, 1
  for _, other in ipairs(leader.id and leader:followers(tag) or {}) do
    if other.id ~= me.id then
      count = count + 1
      if other.id < me.id then slot = slot + 1 end
    end
  end
  return slot, count
end

--- As far along `leg` from `place` as `me` would fit, and the distance that is left over.
---@param me Me
---@param place vector
---@param leg vector
---@return vector, number
local function advance(me, place, leg)
  local free = world.cast(place, place + leg, me.radius * 1.3) or length(leg)
  return place + truncate(leg, free), length(leg) - free
end

--- `me`'s place, as a target. A wing that meets an obstacle trails back along it, and a ring is squashed.
---@param me Me
---@param leader Target
---@param shape string `"line"`, `"wedge"`, `"ring"`, `"column"` or `"box"`
---@param spacing number
---@param tag string? Without it, every follower of the leader has a place.
---@return { position: vector, velocity: vector }
function formation.place(me, leader, shape, spacing, tag)
  local offset, ahead = me:slot(leader, shape, spacing, tag), leader.heading or vec(1, 0)
  local in_file = advance(me, leader.position, ahead * offset.x)
  local place, folded = advance(me, in_file, perpendicular(vec(ahead.x, ahead.y)) * offset.y)
  if folded > 0 and shape ~= "ring" then place = advance(me, place, -ahead * folded) end
  return { position = place, velocity = leader.idle and vec(0, 0) or leader.velocity }
end

return formation
