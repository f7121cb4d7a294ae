-- A flock with a neighbour loop of its own, helpers, branches and a mood that it remembers.

---@param gap number
---@param room number
---@return number
local function crowding(gap, room)
  if gap >= room then return 0 end
  return 1 - gap / room
end

---@param old number?
---@param new number
---@return number
local function eased(old, new) return old and old + (new - old) * 0.1 or new end

return recipe {
  params = { radius = 5, room = 2 },
  ---@param me Me
  ---@param p Params
  ---@param own Record
  desire = function(me, p, _, own)
    local away, drift, followed = vec(0, 0), vec(0, 0), 0
    for _, other in ipairs(me:neighbours(p.radius)) do
      local offset = other.position - me.position
      local pressure = crowding(length(offset), p.room)
      if pressure > 0 then
        away = away - offset * pressure
      elseif dot(offset, me.heading) > 0 then
        drift, followed = drift + other.velocity, followed + 1
      end
    end
    local unease = eased(own.unease, length(away))
    own.unease = unease
    local course = followed > 0 and drift / followed or me.velocity
    return truncate(course + away * (2 + unease), me.max_speed)
  end,
}
