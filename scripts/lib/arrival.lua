-- Braking to a point without overshooting it. `arrive`, `go_to` and `follow_path` are built on this.
local crowding = require("lib.crowding")

local arrival = {}

--- Seconds between the looks that a settled agent takes at the crowd before it.
local WAKING = 0.5
--- An agent that goes this many radii further from its goal has done more than make way.
local ASTRAY = 20
--- Even a body with no size may swing this many metres wide at a corner.
local LEAST_SLACK = 0.02
--- A far-off crowd is slow to count, so it is counted about this many times on the way.
local COUNTS = 20
--- A body that is slower than this, in metres a second, has stopped.
local STOPPED = 0.02
--- No body can be placed more finely than this many metres.
local LEAST_STOP_RADIUS = 0.001

--- The fastest that `me` can go and still stop within `left` metres.
---@param me Me
---@param left number
---@param slow_radius number
---@return number
function arrival.speed(me, left, slow_radius)
  local braking = me.max_force / me.mass
  local one_step = braking * world.dt
  local ramp = left < slow_radius and left / slow_radius or 1
  return math.min(me.max_speed * ramp, math.sqrt(one_step * one_step + braking * left) - one_step)
end

--- The fastest that `me` can turn from `way` to `onward`, and swing no more than `slack` wide.
---@param me Me
---@param way vector
---@param onward vector
---@param slack number
---@return number
function arrival.corner_speed(me, way, onward, slack)
  if length(onward) == 0 then return me.max_speed end
  local grip = me.max_force / me.mass
  local sideways = math.min(math.sqrt(2 * grip * slack), slack / math.max(me.response_time, world.dt))
  -- Going slower would make a turning circle no tighter.
  local at_full_lock = math.sqrt(grip * me.turning_radius / 2)
  return math.min(me.max_speed, math.max(at_full_lock, sideways / math.max(distance(way, onward), 1e-3)))
end

--- The fastest that `me` can go along `way`, and still slow in time to turn `onward` at `corner`.
---@param me Me
---@param way vector
---@param corner vector
---@param onward vector
---@return number
function arrival.approach_speed(me, way, corner, onward)
  local at_corner = arrival.corner_speed(me, way, onward, me.radius / 2 + LEAST_SLACK)
  local run_up = math.max(0, distance(me.position, corner) - 2 * me.radius)
  return math.min(me.max_speed, math.sqrt(at_corner ^ 2 + me.max_force / me.mass * run_up))
end

--- A vehicle eases towards a wish. To brake in time, a wish must ask for this much more.
--- One with a turning circle brakes at once, and would take that for a wish to turn round.
---@param me Me
---@return number
local function lag(me) return me.turning_radius > 0 and 0 or math.max(me.response_time / world.dt, 1) - 1 end

--- A wish for `speed` along the unit vector `way`, which sheds extra speed at once.
---@param me Me
---@param way vector
---@param speed number
---@return vector
function arrival.wish(me, way, speed) return way * (speed + math.min(0, speed - dot(me.velocity, way)) * lag(me)) end

--- A wish to stop as fast as the brakes allow.
---@param me Me
---@return vector
function arrival.halt(me) return me.velocity * -lag(me) end

--- A wish to reach `point` and then move with it at `velocity`.
---@param me Me
---@param point vector
---@param velocity vector
---@param slow_radius number
---@return vector
function arrival.track(me, point, velocity, slow_radius)
  local offset = point - me.position
  local wanted = velocity + direction(offset) * arrival.speed(me, length(offset), slow_radius)
  return arrival.wish(me, direction(wanted), math.min(length(wanted), me.max_speed))
end

--- Whether this step is `me`'s one in `period`.
---@param me Me
---@param period number
---@return boolean
local function is_turn(me, period) return (math.floor(world.time / world.dt + 0.5) + me.id) % period == 0 end

--- Whether `me`, which has settled, must set off again.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@param stop_radius number
---@param ahead vector
---@return boolean
local function is_roused(me, own, goal, left, stop_radius, ahead)
  local leash = own.leash
  local is_shoved = left > leash - stop_radius
  if left > 2 * stop_radius and (is_shoved or is_turn(me, math.ceil(WAKING / world.dt))) then
    if not crowding.lasts(me, own, goal, left, ahead) then return true end
    -- Latecomers to the same goal shove, and shoving back would never end.
    if is_shoved and left <= leash + me.radius then own.leash = left + stop_radius end
  end
  return left > own.leash
end

--- Whether `me` is at the end of its journey, or as near as a crowd allows. It stays so until it is
--- well clear again.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@param stop_radius number
---@param ahead vector? A point a little further along its way, if that is not straight to `goal`.
---@return boolean
function arrival.is_settled(me, own, goal, left, stop_radius, ahead)
  ahead = ahead or goal
  stop_radius = math.max(stop_radius, LEAST_STOP_RADIUS, me.min_speed > 0 and me.radius + me.speed * world.dt or 0)
  local settled_for = own.goal
  if settled_for then
    local is_new_goal, leash = distance(goal, settled_for) > 2 * stop_radius, own.leash
    if leash then
      local is_on_goal = left <= math.min(leash, 2 * stop_radius)
      if not is_new_goal and (is_on_goal or not is_roused(me, own, goal, left, stop_radius, ahead)) then return true end
      own.leash, own.held_at = nil, nil
    end
    -- To make way and go back is no new journey, and nor is another pass by one that cannot stop.
    local was_put_elsewhere = leash and left > leash and (left > leash + me.radius or me.speed == 0)
    local is_astray = left > own.settled_at + ASTRAY * me.radius
    local has_left = not me.idle and me.min_speed == 0 and (was_put_elsewhere or is_astray)
    if is_new_goal or has_left then
      own.goal, own.has_stopped = nil, nil
    end
  end
  if left > stop_radius then
    local period = math.floor(left / (me.max_speed * world.dt * COUNTS + 1e-9)) + 1
    if not (is_turn(me, period) and crowding.begins(me, own, goal, left, ahead)) then return false end
  end
  own.leash, own.goal, own.settled_at = math.max(left, stop_radius) + stop_radius, goal, left
  return true
end

--- As `is_settled`, and emits `arrived` once `me` has stopped, or at once if it cannot.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@param stop_radius number
---@param ahead vector?
---@return boolean
function arrival.is_there(me, own, goal, left, stop_radius, ahead)
  if not arrival.is_settled(me, own, goal, left, stop_radius, ahead) then return false end
  -- The same target, cleared and given again, is arrived at again.
  local is_new_order = own.order ~= me.order and me.target and me.target.position == goal
  if own.has_stopped and not is_new_order then return true end
  if me.min_speed > 0 or me.speed <= math.max(STOPPED, me.max_force / me.mass * world.dt / 2) then
    own.has_stopped, own.order = true, me.order
    me:report_arrival(goal)
  end
  return true
end

return arrival
