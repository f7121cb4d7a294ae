-- Follows `me.path`. At the end of an open one it stops and emits `arrived`.
local arrival = require("lib.arrival")
local turning = require("lib.turning")

--- Past a place with no way to it, the next is tried at least this many metres on. Each try takes a search.
local LEAST_SKIP = 1

--- From `me` to `point`. Heights are left out unless it flies, so that it never waits under a point that is in the air.
---@param me Me
---@param point vector
---@return vector
local function offset_to(me, point)
  local offset = point - me.position
  return world.space == "Plane" and vec(offset.x, offset.y) or offset
end

--- The aim moves on as `me` does, so a journey to it gets nowhere only if `me` circles. That is then a stall.
---@param me Me
---@param own Record
---@param aim vector
---@param left number
local function watch_for_circling(me, own, aim, left) me:settle(own, aim, left, 0) end

--- Round whatever stands between `me` and `aim`, which is `beyond` metres from the end.
---@param me Me
---@param own Record
---@param aim vector
---@param beyond number
---@param p Params
---@return vector
local function detour(me, own, aim, beyond, p)
  local way, left, corner, onward = me:route(aim)
  own.can_rejoin = way and true
  if not way then return arrival.halt(me) end
  if beyond == 0 then
    if arrival.is_there(me, own, aim, left, p.stop_radius) then return arrival.halt(me) end
  elseif left <= me.radius then
    -- The route may end short of an aim that is off the floor. To wait there would be for ever.
    own.progress, own.rejoins_at, own.can_rejoin = own.rejoins_at, own.rejoins_at + LEAST_SKIP, nil
  else
    watch_for_circling(me, own, aim, left + beyond)
  end
  if length(way) == 0 then return arrival.halt(me) end
  local speed = math.min(arrival.speed(me, left, p.slow_radius), arrival.approach_speed(me, way, corner, onward))
  return arrival.wish(me, way, speed)
end

return recipe {
  params = {
    look_ahead = param { 0.4, min = 0, doc = "Seconds ahead on the path that it aims. More cuts corners." },
    slow_radius = param { 2, min = 0, doc = "It slows down within this distance of the end." },
    stop_radius = param { 0.1, min = 0, doc = "This near is there. It sets off again at twice this." },
  },
  ---@param me Me
  ---@param p Params
  ---@param own Record
  desire = function(me, p, _, own)
    local path = me.path
    if not path then return nil end
    local position = me.position
    -- A new path is joined at its nearest point. After that, progress only goes forwards.
    local progress = path:project(position, own.path == path.id and own.progress or nil)
    -- A detour may pass a later stretch of the path, which must not count.
    local rejoins_at = own.path == path.id and own.rejoins_at or nil
    if rejoins_at then progress = own.progress end
    if own.path ~= path.id and not path.looped then
      -- A path that ends where it starts is a lap to run, not a place already reached.
      local to_start = distance(position, path:point(0))
      if to_start <= distance(position, path:point(progress)) + path.radius then progress = 0 end
    end
    local lead = math.max(me.speed * math.max(p.look_ahead, 2 * world.dt), me.radius, me.turning_radius * 0.6, 0.1)
    local last = path.looped and progress + path.length / 2 or path.length
    local ahead = math.min(math.max(progress + lead, rejoins_at or 0), last)
    -- Round a hairpin, the aim comes back to where we stand. The bend then counts as passed.
    while ahead < last and length(offset_to(me, path:point(ahead))) < lead / 4 do
      progress, ahead = ahead - lead / 2, math.min(ahead + lead / 2, last)
    end
    local is_blocked = world.room(position, path:point(ahead), me.radius) ~= nil
    while is_blocked and ahead < last and not world.is_free(path:point(ahead), me.radius) do
      ahead = math.min(ahead + lead, last)
      progress = ahead
    end
    local aim = path:point(ahead)
    local is_away = is_blocked or (rejoins_at and length(offset_to(me, aim)) > 2 * lead)
    own.path, own.progress, own.rejoins_at = path.id, progress, is_away and ahead or nil
    if not is_away then own.can_rejoin = nil end

    if is_blocked and distance(aim, position) > 2 * me.radius then
      if ahead < last and not own.can_rejoin then
        -- The path may run through a shut room. It then tries further on, and the game need not hear of that.
        local metres = me:route_length(aim)
        if metres == math.huge then
          own.progress, own.rejoins_at = ahead, ahead + math.max(lead, LEAST_SKIP)
        end
        if not metres or metres == math.huge then return arrival.halt(me) end
      end
      return detour(me, own, aim, last - ahead, p)
    end
    local way, left = direction(offset_to(me, aim)), distance(aim, position) + last - ahead
    local is_endless = path.looped and path.length > 0
    if ahead == last and not is_endless then
      if arrival.is_there(me, own, aim, left, p.stop_radius) then return arrival.halt(me) end
    elseif me.turning_radius > 0 then
      watch_for_circling(me, own, aim, left)
    end
    if is_endless then left = math.huge end
    local beyond = path:point(math.min(ahead + lead + me.speed ^ 2 * me.mass / math.max(me.max_force, 1e-6) / 2, last))
    local cornering = arrival.corner_speed(me, way, direction(beyond - aim), path.radius + me.radius)
    local speed = math.min(arrival.speed(me, left, p.slow_radius), cornering)
    if me.turning_radius > 0 and ahead == last then return turning.wish(me, aim - position, speed, p.stop_radius) end
    return arrival.wish(me, way, speed)
  end,
}
