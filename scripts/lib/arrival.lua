-- Braking to a point without overshooting it. `arrive`, `go_to` and `follow_path` are built on this.
local arrival = {}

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
  local sideways = math.min(math.sqrt(2 * me.max_force / me.mass * slack), slack / math.max(me.response_time, world.dt))
  return math.min(me.max_speed, sideways / math.max(distance(way, onward), 1e-3))
end

--- The fastest that `me` can go along `way`, and still slow in time to turn `onward` at `corner`.
---@param me Me
---@param way vector
---@param corner vector
---@param onward vector
---@return number
function arrival.approach_speed(me, way, corner, onward)
  local at_corner = arrival.corner_speed(me, way, onward, me.radius / 2 + 0.02)
  local run_up = math.max(0, distance(me.position, corner) - 2 * me.radius)
  return math.min(me.max_speed, math.sqrt(at_corner ^ 2 + me.max_force / me.mass * run_up))
end

--- A vehicle eases towards a wish. To brake in time, a wish must ask for this much more.
---@param me Me
---@return number
local function lag(me) return math.max(me.response_time / world.dt, 1) - 1 end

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

--- Whether others who have all but stopped fill the ground between `me` and `goal`.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@return boolean
local function is_crowded_out(me, own, goal, left)
  if not me.solid and me.avoid_horizon == 0 then return false end
  local is_blocked = false
  -- The middle of a big body on the goal is as far off as the goal is.
  local is_held_near = left < 30 * me.radius and me.speed < 0.4 * me.max_speed
  for _, other in ipairs(me:neighbours(math.max(me.radius * 3, is_held_near and left + me.radius or 0))) do
    local gap, touching = distance(other.position, goal), other.radius + me.radius
    if other.speed < 0.4 * me.max_speed and distance(other.position, me.position) <= touching + me.radius then
      if gap < touching and left < touching then return true end
      is_blocked = is_blocked or gap < left - me.radius / 2
    end
  end
  -- In a queue or a passing jam, the ground round the goal is still empty.
  if not is_blocked or left > me.radius * 100 then return false end
  local covered = 0
  for _, other in ipairs(me:neighbours(left * 2)) do
    if distance(other.position, goal) < left then covered = covered + (other.radius + me.radius / 2) ^ 2 end
  end
  local fullness = covered / ((left - me.radius) ^ 2 + 1e-9)
  if fullness <= 0.6 then return false end
  -- It tries for a close place at first, and soon settles for less.
  own.reached_crowd = own.reached_crowd or world.time
  return fullness > 0.9 - 0.1 * (world.time - own.reached_crowd)
end

--- Whether `me` is at the end of its journey, or as near as a crowd allows. It stays so until it is
--- well clear again.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@param stop_radius number
---@return boolean
function arrival.is_settled(me, own, goal, left, stop_radius)
  stop_radius = math.max(stop_radius, 0.001)
  local leash = own.leash
  if leash and (left > leash or distance(goal, own.goal) > 2 * stop_radius) then
    own.leash, own.goal, own.has_stopped, own.reached_crowd, leash = nil, nil, nil, nil, nil
  end
  if not leash then
    -- A far-off crowd is dear to count, so it is counted about once in each twentieth of the way.
    local period = math.floor(left / (me.max_speed * world.dt * 20 + 1e-9)) + 1
    local looks = (math.floor(world.time / world.dt + 0.5) + me.id) % period == 0
    if left > stop_radius and not (looks and is_crowded_out(me, own, goal, left)) then return false end
    own.leash, own.goal = math.max(left, stop_radius) + stop_radius, goal
  end
  -- Latecomers to the same goal shove, and shoving back would never end.
  if leash and left > leash - stop_radius and is_crowded_out(me, own, goal, left) then
    own.leash = left + stop_radius
  end
  return true
end

--- As `is_settled`, and emits `arrived` once `me` has stopped.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@param stop_radius number
---@return boolean
function arrival.is_there(me, own, goal, left, stop_radius)
  if not arrival.is_settled(me, own, goal, left, stop_radius) then return false end
  -- The same target, cleared and given again, is arrived at again.
  local is_new_order = own.order and own.order ~= me.order and me.target and me.target.position == goal
  if (is_new_order or not own.has_stopped) and me.speed <= math.max(0.02, me.max_force / me.mass * world.dt / 2) then
    own.has_stopped, own.order = true, me.order
    me:emit("arrived")
  end
  return true
end

return arrival
