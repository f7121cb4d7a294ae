-- Stands and fires at each rifleman that it can see. It falls after some hits.
local vision = require("lib.vision")

---@type Hook
local function fire(me, p)
  for _, other in ipairs(me:neighbours(60, "rifleman")) do
    local is_down = other:is_in("hold") and not other:is_in("shoot")
    if vision.sees(me, other.position, 60, math.huge, nil, is_down and p.crouch or nil) then
      me:emit(is_down and "saw_through_cover" or "fired", other)
    end
  end
end

---@type Handler
local function take_hit(me, p)
  me.memory.hits = (me.memory.hits or 0) + 1
  if me.memory.hits >= p.health then me:despawn() end
end

return brain {
  params = {
    health = param { 10, min = 1, max = 1000, doc = "Hits that it takes." },
    crouch = param { 0.8, min = 0, max = 2, doc = "How tall a rifleman is when it ducks." },
  },
  think = fire,
  on = { hit = take_hit },
}
