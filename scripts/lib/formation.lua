-- Formations round a leader. Each slot goes to the follower that is nearest, so the ranks close when one goes.
local formation = {}

--- As far along `leg` from `place` as `me` would fit, and the distance that is left over.
---@param me Me
---@param place vector
---@param leg vector
---@return vector, number
local function advance(me, place, leg)
  local free = world.room(place, place + leg, me.radius * 1.3) or length(leg)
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
