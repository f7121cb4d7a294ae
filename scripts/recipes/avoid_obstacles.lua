-- Steers round what is ahead, and follows a wall until the way to its target is clear.
local arrival = require("lib.arrival")
local feelers = require("lib.feelers")

--- Seconds for which a side is held after the last touch.
local HOLD = 0.5

--- Whether the goal comes before the wall, or lies right beside it.
---@param me Me
---@param goal vector From `me`.
---@param gap number To the wall.
---@param width number
local function is_in_reach(me, goal, gap, width)
  return length(goal) < 1.5 * gap + 2 * width and not world.cast(me.position, me.position + goal, me.radius)
end

--- Whether `me` is on a path that turns or ends before the wall.
---@param me Me
---@param reach number
---@return boolean
local function keeps_to_a_clear_path(me, reach)
  local path = me.path
  if not path then return false end
  local along = path:project(me.position)
  return distance(path:point(along), me.position) <= path.radius + me.radius
    and not world.cast(me.position, path:point(along + reach), me.radius)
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
    local held = own.side
    if held and world.time > own.held_until then
      own.side, own.held_until, own.normal, own.blocked_at, own.is_cornered, held = nil, nil, nil, nil, nil, nil
    end
    if not (gap or held) then return nil end

    if not target and keeps_to_a_clear_path(me, reach) then
      local rescue = feelers.rescue(me, ahead, stopping)
      return rescue and me.velocity + rescue
    end

    local urgency = gap and math.min(1, 4 * (1 - gap / reach)) or 1
    local goal = target and target.position - position
    local is_aiming = goal and (dot(direction(goal), ahead) > 0.7 or length(goal) < width)
    if goal and is_aiming and is_in_reach(me, goal, gap or width, width) then return nil end
    if is_aiming and not held then own.blocked_at = position end
    local blocked_at = goal and own.blocked_at
    local is_following = not gap
    if goal and blocked_at and is_following then
      -- Letting go while the target is still behind the wall would turn us straight back into it.
      local onward = own.is_cornered and goal or truncate(goal, distance(position, blocked_at) + reach)
      gap, normal = world.cast(position, position + onward, me.radius + p.padding / 2)
      if gap and is_in_reach(me, goal, gap, width) then return nil end
    end
    normal = gap and normal or own.normal
    local push = feelers.push(me, normal, p.padding)
    local depth = math.min(1, length(push))
    if not gap and depth == 0 then return nil end

    local side = blocked_at and held or feelers.side(me, normal, ahead, held, reach, width)
    own.side, own.held_until, own.normal = side, world.time + HOLD, normal
    local rescue = feelers.rescue(me, ahead, stopping)
    if rescue then return me.velocity + rescue end
    local way, is_cornered = feelers.open_way(me, normal, side, reach, width)
    local speed = blocked_at and me.max_speed or lerp(math.max(me.speed, me.max_speed / 8), me.max_speed, depth)
    if target and blocked_at and (is_cornered or own.is_cornered) then
      -- Feelers cannot see out of a pocket, but a route can.
      own.is_cornered = true
      local route, _, corner, onward = me:route(target.position)
      if route and length(route) > 0 then
        local aside = (push - route * dot(push, route)) * (me.max_speed / 2)
        return arrival.wish(me, route, arrival.approach_speed(me, route, corner, onward)) + aside
      end
    end
    if goal and gap and is_following then
      -- From far off, close on the wall while going along it.
      local slant = direction(way + direction(goal) * math.min(2, 2 * gap / reach))
      if not world.cast(position, position + slant * reach, width) then way = slant end
    end
    local change = (way + push) * speed - me.velocity
    local forward = ahead * dot(change, ahead)
    change = (change - forward) * p.lateral + forward * (dot(change, ahead) < 0 and p.braking or 1)
    return me.velocity + change, gap and urgency or math.min(1, 3 * depth)
  end,
}
