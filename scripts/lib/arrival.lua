-- Braking to a point without overshooting it. `arrive`, `go_to` and `follow_path` are built on this.
local arrival = {}

--- Even a body with no size may swing this many metres wide at a corner.
local LEAST_SLACK = 0.02

--- The fastest that `me` can go and still stop within `left` metres.
---@param me Me
---@param left number
---@param slow_radius number
---@return number
function arrival.speed(me, left, slow_radius)
  local braking = me.max_force / me.mass
  local one_step = braking * world.dt
  -- A body that something has slowed has less speed to lose, so it begins to brake later.
  local ramp = left < slow_radius and math.max(me.max_speed, me.base_speed) * left / slow_radius or math.huge
  return math.min(me.max_speed, ramp, math.sqrt(one_step * one_step + braking * left) - one_step)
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
  return (me:settle(own, goal, left, stop_radius, ahead))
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
  local is_settled, has_arrived = me:settle(own, goal, left, stop_radius, ahead)
  if has_arrived then me:report_arrival(goal) end
  return is_settled
end

return arrival
