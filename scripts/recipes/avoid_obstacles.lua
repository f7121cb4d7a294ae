-- Steers round what is ahead, and follows a wall until the way to its target is clear.
--- The way along a surface, leaning a little off it. `side` is 1 to turn left and -1 to turn right.
---@param normal vector
---@param side number
---@param ahead vector
---@return vector
local function along(normal, side, ahead)
  local level = direction(vec(normal.y, -normal.x)) * side
  -- A floor, a ceiling or the top of a sphere has no left or right.
  if math.abs(normal.z) > 0.5 then level = direction(ahead - normal * dot(ahead, normal) + vec(0.01, 0)) end
  return direction(level + normal * 0.02)
end

return recipe {
  params = {
    look_ahead = param { 0.7, min = 0, doc = "Seconds ahead that it feels. Never less than it needs to stop." },
    padding = param { 0.25, min = 0, doc = "Room to leave round its body." },
    lateral = param { 1, min = 0, doc = "How hard it steers sideways." },
    braking = param { 1, min = 0, doc = "How hard it brakes." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  ---@param own Record
  desire = function(me, p, target, own)
    local position, width = me.position, me.radius + p.padding
    local ahead = me.speed > 0.01 and direction(me.velocity) or me.heading
    local stopping = me.speed * (me.speed * me.mass / math.max(me.max_force, 1e-6) / 2 + me.response_time + world.dt)
    local reach = math.min(math.max(me.speed * p.look_ahead, stopping * 1.5) + width, 1e6)
    local gap, normal = world.cast(position, position + ahead * reach, width)
    local side = world.time < (own.held_until or 0) and own.side or nil
    if not (gap or side) then return nil end

    local urgency = gap and math.min(1, 4 * (1 - gap / reach)) or 1
    local goal = target and target.position - position
    local is_aiming = goal and dot(direction(goal), ahead) > 0.7
    if not side then own.blocked_at = is_aiming and position or nil end
    local blocked_at = goal and own.blocked_at
    if goal and gap and (is_aiming or length(goal) < width) and length(goal) < 1.5 * gap + 2 * width then
      -- The wall is beyond the goal, or beside it.
      if not world.cast(position, position + goal, me.radius) then return nil end
    elseif goal and blocked_at and not gap then
      local onward = truncate(goal, distance(position, blocked_at) + reach)
      gap, normal = world.cast(position, position + onward, me.radius + p.padding / 2)
      if gap and gap > length(goal) - 2 * width and not world.cast(position, position + goal, me.radius) then return nil end
    end
    if not gap then return nil end

    -- It keeps its side, unless that means turning back while the other is open.
    local easier = dot(along(normal, 1, ahead), ahead) > 0.01 and 1 or -1
    local is_turning_back = side and dot(along(normal, side, ahead), ahead) < -0.5
    if not side or (is_turning_back and not blocked_at and not world.cast(position, position + along(normal, easier, ahead) * reach, width)) then
      side = easier
    end
    own.side, own.held_until = side, world.time + 0.5

    local way = along(normal, side, ahead)
    for _ = 1, 3 do
      local corner, next_normal = world.cast(position, position + way * reach, width)
      if not corner then break end
      way = along(next_normal, side, way)
    end
    local change = way * (blocked_at and me.max_speed or math.max(me.speed, me.max_speed / 4)) - me.velocity
    local forward = ahead * dot(change, ahead)
    return me.velocity + (change - forward) * p.lateral + forward * (dot(change, ahead) < 0 and p.braking or 1), urgency
  end,
}
