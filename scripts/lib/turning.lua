-- Reaching a point with a turning circle. `arrive`, `go_to` and `follow_path` are built on this.
local turning = {}

--- Radians. Where a wish is further round than this, and slow, the body meets it in reverse.
local BEHIND = 2.4
--- It makes this much more room than it must, as a share of its turning radius.
local MARGIN = 0.15

--- The wish that takes `me` to the point at `offset`, at up to `speed`. To pass within `near` of it will do.
---@param me Me
---@param offset vector
---@param speed number
---@param near number
---@return vector
function turning.wish(me, offset, speed, near)
  local heading, grip = me.heading, me.max_force / me.mass
  local radius = math.max(me.turning_radius, me.min_speed ^ 2 / math.max(grip, 1e-6))
  local along, gap = dot(offset, heading), length(offset)
  local aside = offset - heading * along
  local backing_speed = me.min_speed > 0 and 0 or math.min(me.reverse_speed, me.max_speed / 3)
  local backs_to_it = backing_speed > 0 and gap < 2 * radius and along < gap * math.cos(BEHIND)

  local outside_circle = math.sqrt(along ^ 2 + (length(aside) - radius) ^ 2) - radius
  local is_making_room = not backs_to_it and (along < 0 or dot(me.velocity, heading) < -0.01)
  if outside_circle < (is_making_room and MARGIN * radius or -near / 2) then
    if backing_speed > 0 then return direction(-heading - direction(aside) * 0.7) * backing_speed end
    return heading * math.max(speed, math.min(me.max_speed, math.sqrt(grip * radius / 2)))
  end
  if backs_to_it then return direction(offset) * math.min(speed, backing_speed) end
  local arc_radius = along > 0 and gap ^ 2 / (2 * length(aside) + 1e-9) or 0
  return direction(offset) * math.min(speed, math.sqrt(grip * math.max(radius, arc_radius) / 2))
end

return turning
