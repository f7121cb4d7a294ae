-- Keeps its place in a formation round its target, and takes a route to it when it is out of sight.
local arrival = require("lib.arrival")
local formation = require("lib.formation")

---@param me Me
---@param p Params
local function place(me, p)
  local leader = me.target
  return leader and formation.place(me, leader, p.shape, p.spacing, "soldier")
end

--- Seconds that it spends getting no nearer a slot, and the slots that it tries before it stands where it is.
local PATIENCE, TRIES = 2.5, 3
--- Where walls fold slots together, soldiers could trade them for ever. This many seconds of that is enough.
local MOST_TRADING = 6
--- One that is ahead of its slot marks time at this share of the pace, so that it keeps facing forwards.
local LEAST_PACE = 0.2
--- On the march it keeps this many seconds of open ground before it, which is time to stop.
local LOOK_AHEAD = 0.5

--- Whether `me` stands against one who has halted.
---@param me Me
---@return boolean
local function is_hemmed_in(me)
  ---@param other Agent
  local function bars(other) return other.idle and distance(other.position, me.position) < other.radius + 2 * me.radius end
  return me:nearest(8 * me.radius, nil, bars) ~= nil
end

--- A leader that is only being jostled has still halted.
---@param me Me
---@return boolean
local function is_on_the_march(me)
  local leader = me.target
  return leader ~= nil and leader.id ~= nil and not leader.idle
end

--- Whether `me` has been among walls and slots that stand still for too long, without resting on one.
---@param me Me
---@param p Params
---@param left number
---@param is_hidden boolean
---@param own Record
---@return boolean
local function is_tired_of_trading(me, p, left, is_hidden, own)
  local spacing = math.max(p.spacing, 2 * me.radius)
  if is_on_the_march(me) or own.order ~= me.order or (left > 8 * spacing and left < math.huge) then
    own.trading = nil
    return false
  end
  local trading = own.trading or 0
  if trading > MOST_TRADING + 8 * spacing / me.max_speed then return true end
  if left < me.radius / 4 and me.speed < 0.05 then
    own.trading = math.max(0, trading - world.dt / 4)
  elseif not (is_hidden or world.is_free(me.position, 3 * spacing)) then
    own.trading = trading + world.dt
  end
  return false
end

--- Whether `me` has stopped trying for a slot that stands still and has no room for it.
---@param me Me
---@param p Params
---@param slot Target
---@param left number
---@param own Record
---@return boolean
local function has_given_up(me, p, slot, left, own)
  if is_on_the_march(me) or left < me.radius / 4 or own.order ~= me.order then
    own.order, own.tries, own.best, own.given_up = me.order, 0, nil, nil
    return false
  end
  if own.given_up then
    if own.tries >= TRIES or distance(own.given_up, slot.position) < p.spacing / 2 then return true end
    own.best, own.given_up = nil, nil
  end
  if not own.best or left < own.best - me.radius / 2 then
    own.best, own.best_at = left, world.time
  elseif world.time - own.best_at > PATIENCE and is_hemmed_in(me) then
    own.tries, own.given_up = own.tries + 1, slot.position
  end
  return own.given_up ~= nil
end

--- Whether the way to `slot` leads backwards, although the slot will come by.
---@param me Me
---@param slot Target
---@return boolean
local function is_behind_on_the_march(me, slot)
  if not is_on_the_march(me) or dot(me.position - slot.position, slot.velocity) <= 0 then return false end
  local way = me:route(slot.position)
  return way ~= nil and dot(way, slot.velocity) < 0
end

--- `wish`, changed so that `me` neither turns round for a slot that has fallen behind, nor follows one into a wall.
---@param me Me
---@param wish vector
---@param velocity vector The formation's.
---@return vector
local function in_step(me, wish, velocity)
  local forwards = direction(velocity)
  local pace = math.max(dot(wish, forwards), LEAST_PACE * length(velocity))
  local room = world.room(me.position, me.position + forwards * (pace * LOOK_AHEAD + me.radius), me.radius)
  return wish + forwards * (math.min(pace, (room or math.huge) / LOOK_AHEAD) - dot(wish, forwards))
end

---@param me Me
---@param p Params
---@param slot Target?
---@param own Record
local function keep_station(me, p, slot, own)
  if not slot then return nil end
  local is_hidden = world.room(me.position, slot.position, me.radius) ~= nil
  local left = is_hidden and me:route_length(slot.position) or distance(me.position, slot.position)
  local is_done = is_tired_of_trading(me, p, left, is_hidden, own) or has_given_up(me, p, slot, left, own)
  if is_done then return arrival.halt(me) end
  if is_hidden then return is_behind_on_the_march(me, slot) and arrival.halt(me) or nil end
  local wish = arrival.track(me, slot.position, slot.velocity, 1)
  return is_on_the_march(me) and in_step(me, wish, slot.velocity) or wish
end

return brain {
  params = {
    shape = param { "wedge", doc = "line, wedge, ring, column or box." },
    spacing = param { 1.4, min = 0, max = 20, doc = "Metres between slots." },
  },
  steer = priority { { keep_station, name = "keep_station", target = place }, "go_to" },
}
