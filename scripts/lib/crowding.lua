-- Whether a crowd keeps an agent from its goal. `lib.arrival` is built on this.
local crowding = {}

--- Seconds that it waits for a body that is on its goal by chance.
local PATIENCE = 2
--- Near its goal, an agent settles after getting nowhere for this many seconds, which is just short of a stall.
local HELD_OFF = 0.9
--- The open ground round a goal is measured along this many rays.
local RAYS = 8
--- A body under this share of its top speed is not about to leave.
local SLOW = 0.4
--- The middle of a body that covers the goal may be this many radii beyond it.
local HOLDER_REACH = 3
--- Near its goal, an agent looks at least this many radii all round. A much bigger body may cover the goal with its edge.
local GIANT_REACH = 10
--- Within this many radii, an agent also looks for one big body on the goal. Further off that search is too wide.
local NEAR_GOAL = 30
--- An agent looks this many radii to each side for walls.
local SIDE_LOOK = 4
--- Two bodies need a width of this many radii to pass.
local TWO_ABREAST = 4.2
--- A body that stands within this many radii in one lane shuts an agent out.
local LANE_REACH = 7
--- An agent that has gained this many radii begins its wait again.
local HEADWAY = 4
--- An agent settles at once where the ground is this full.
local FULL = 0.9
--- It settles for this much less with each second that it waits.
local RESIGNATION = 0.1
--- A settled agent stays while a body is within this many radii before it, so that small shifts do not wake a crowd.
local STAYING_ROOM = 5

---@param me Me
---@param other Agent
---@return boolean
local function is_slow(me, other) return other.speed < SLOW * me.max_speed end

---@param me Agent
---@param other Agent
---@param goal vector
---@return boolean
local function covers(me, other, goal)
  return other.radius > 0 and distance(other.position, goal) < other.radius + me.radius
end

--- Whether `other` is bound for `goal` too, or for nowhere.
---@param me Me
---@param other Agent
---@param goal vector
---@return boolean
local function means_to_stay(me, other, goal)
  local target = other.target
  return not target or target == me.target or distance(target.position, goal) < other.radius + me.radius
end

--- The body that holds `goal`. The last one found is asked first, as the search is wide.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@return Agent?
local function holder(me, own, goal, left)
  ---@param other Agent
  local function holds(other)
    if not (covers(me, other, goal) and is_slow(me, other)) then return false end
    if means_to_stay(me, other, goal) then return true end
    -- Two that stand on each other's goals must change places.
    local its_goal = other.target
    return other.idle and its_goal and not covers(other, me, its_goal.position)
  end
  local known = own.holder
  if known and known.alive and holds(known) then return known end
  own.holder = me:nearest(math.max(left + HOLDER_REACH * me.radius, GIANT_REACH * me.radius), nil, holds)
  return own.holder
end

--- Whether a body that stands still is within `room` of `me`, and nearer to `ahead`. Two cannot both
--- be nearer, so of those that wait on each other, one always moves on.
---@param me Me
---@param goal vector
---@param left number
---@param ahead vector
---@param room number
---@return boolean
local function is_blocked(me, goal, left, ahead, room)
  local nearer = distance(me.position, ahead) - me.radius / 2
  -- The middle of a big body on the goal is as far off as the goal is.
  local is_held_near = left < NEAR_GOAL * me.radius and is_slow(me, me)
  local to_holder = is_held_near and math.max(left + me.radius, GIANT_REACH * me.radius) or 0
  for _, other in ipairs(me:neighbours(math.max(2 * me.radius + room, to_holder))) do
    local touching = other.radius + me.radius
    if other.radius > 0 and is_slow(me, other) and distance(other.position, me.position) <= touching + room then
      if left < touching and covers(me, other, goal) then return true end
      if other.idle and distance(other.position, ahead) < nearer then return true end
    end
  end
  return false
end

--- How much of the open ground within `left` of `goal` is taken. A close pack is about 1.
---@param me Me
---@param goal vector
---@param left number
---@return number
local function fullness(me, goal, left)
  local covered, open, reach = 0, 1e-9, math.max(left - me.radius, 0)
  for _, other in ipairs(me:neighbours(left * 2)) do
    if other.radius > 0 and distance(other.position, goal) < left then
      covered = covered + (other.radius + me.radius / 2) ^ 2
    end
  end
  for ray = 1, RAYS do
    local rim = goal + rotate(vec(reach, 0), 2 * math.pi * (ray - 0.5) / RAYS)
    open = open + (world.cast(goal, rim) or reach) ^ 2 / RAYS
  end
  return covered / open
end

--- Whether walls leave no room for two abreast, on the way to `ahead`.
---@param me Me
---@param ahead vector
---@return boolean
local function is_in_single_file(me, ahead)
  local side = perpendicular(direction(ahead - me.position)) * SIDE_LOOK * me.radius
  local left, right = world.cast(me.position, me.position + side), world.cast(me.position, me.position - side)
  return left ~= nil and right ~= nil and left + right < TWO_ABREAST * me.radius
end

--- Whether `me`, going back after making way, is kept from its goal by one that stands in the same lane.
--- To push on would only put that one off its own goal, and it would then push back.
---@param me Me
---@param own Record
---@param left number
---@param ahead vector
---@return boolean
local function is_shut_out(me, own, left, ahead)
  ---@param other Agent
  local function bars(other)
    return other.radius > 0 and other.idle and dot(other.position - me.position, ahead - me.position) > 0
  end
  return own.has_stopped == true
    and me.idle == true
    and me:nearest(math.min(left, LANE_REACH * me.radius), nil, bars) ~= nil
    and is_in_single_file(me, ahead)
end

--- Whether `me`, on its way to `goal`, has come as near as it is going to.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@param ahead vector A point that lies a little further along its way.
---@return boolean
function crowding.begins(me, own, goal, left, ahead)
  if not (me.solid or me.avoid_horizon > 0) then return false end
  -- Avoidance can stop it well short of those who stand round its goal.
  local is_held_off = me.stalled_for >= HELD_OFF and left < GIANT_REACH * me.radius
  if not is_blocked(me, goal, left, ahead, (is_held_off and STAYING_ROOM or 1) * me.radius) then return false end
  if is_shut_out(me, own, left, ahead) then return true end
  local other = holder(me, own, goal, left)
  if not other then return false end
  if not own.held_at or math.abs(left - own.held_at) > HEADWAY * me.radius then
    own.held_at, own.held_since = left, world.time
  end
  local waited = world.time - own.held_since
  if waited < PATIENCE and not means_to_stay(me, other, goal) then return false end
  -- It tries for a close place at first, and soon settles for less.
  return is_held_off or left < other.radius + 2 * me.radius or fullness(me, goal, left) > FULL - RESIGNATION * waited
end

--- Whether `me`, which has settled short of `goal`, is still kept from it.
---@param me Me
---@param own Record
---@param goal vector
---@param left number
---@param ahead vector
---@return boolean
function crowding.lasts(me, own, goal, left, ahead)
  if not is_blocked(me, goal, left, ahead, STAYING_ROOM * me.radius) then return false end
  return is_shut_out(me, own, left, ahead) or holder(me, own, goal, left) ~= nil
end

return crowding
