-- Hunts the nearest fighter of another team, emits `fire` with it in its sights, and breaks from one on its tail.

--- Whether `other` is within `range` of `one`, and within `angle` of straight ahead.
---@param one Agent
---@param other Target
---@param range number
---@param angle number
---@return boolean
local function is_in_sights(one, other, range, angle)
  local offset = other.position - one.position
  return length(offset) < range and dot(direction(offset), one.heading) > math.cos(angle)
end

---@param me Me
---@param p Params
---@return string?
local function hunt(me, p)
  ---@param other Agent
  local function is_enemy(other) return other.team_name ~= me.team_name end
  local enemy = me:nearest(p.sight, "fighter", is_enemy)
  me.target = enemy
  if not enemy then return "patrol" end
  if is_in_sights(me, enemy, p.range, p.aim) then
    me:emit("fire", enemy)
  elseif is_in_sights(enemy, me, p.range, 3 * p.aim) and me.time_in_state > p.extend_for then
    return "extend"
  end
  return "chase"
end

--- Full speed along `way`. It banks round to what is behind it, where the shortest turn may be a loop.
---@param me Me
---@param way vector
---@return vector
local function bank_to(me, way)
  local ahead, level = direction(vec(me.heading.x, me.heading.y)), vec(way.x, way.y)
  if dot(level, ahead) < 0 then
    local left = perpendicular(ahead)
    level = left * (dot(level, left) < 0 and -1 or 1) * length(level)
  end
  return direction(level + vec(0, 0, way.z / 2)) * me.max_speed
end

---@param me Me
---@param enemy Target?
---@return vector?
local function come_round(me, _, enemy)
  local way = enemy and enemy.position - me.position
  return way and dot(way, me.heading) < length(way) / 2 and bank_to(me, way) or nil
end

--- Across the enemy's line of fire, which is the hardest turn for it to follow.
---@param me Me
---@param enemy Target?
---@return vector?
local function break_away(me, _, enemy)
  if not enemy then return nil end
  local line = direction(me.position - enemy.position)
  local across = perpendicular(vec(line.x, line.y))
  return direction(across * (dot(across, me.heading) < 0 and -1 or 1) + line / 4) * me.max_speed
end

--- Back to the middle once it is heading out of the sky. To turn only parallel would drive the fight along the edge.
---@param me Me
---@return vector?, number?
local function stay_in_the_fight(me)
  local bounds = world.bounds
  if not bounds then return nil end
  local offset = me.position + me.velocity - (bounds.min + bounds.max) / 2
  local out = length(offset / vector.max((bounds.max - bounds.min) / 2, vec(1, 1, 1)))
  if out < 0.5 then return nil end
  return bank_to(me, -offset), math.min(1, (out - 0.5) / 0.3)
end

---@param entry Entry
---@return Entry
local function safely(entry)
  local keep_clear = { "avoid_agents", look_ahead = 1.2, padding = 8 }
  return priority { "avoid_obstacles", keep_clear, stay_in_the_fight, entry }
end

return brain {
  params = {
    sight = param { 400, min = 0, doc = "How far off it sees an enemy." },
    range = param { 120, min = 0, doc = "How far its guns reach." },
    aim = param { 0.15, min = 0, max = 1, doc = "Radians off its nose within which it fires." },
    extend_for = param { 2, min = 0.1, doc = "Seconds that it spends shaking off an enemy." },
  },
  start = "patrol",
  states = {
    patrol = { think = hunt, steer = safely { "wander", speed = 0.7 } },
    chase = { think = hunt, steer = safely(priority { come_round, "pursue" }) },
    extend = { lasts = function(_, p) return p.extend_for end, next = "chase", steer = safely(break_away) },
  },
}
