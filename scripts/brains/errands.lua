-- Goes to a free place near where it began, lingers there, and then goes to another.

--- It tries this many places for one that is free.
local TRIES = 8

---@type Hook
local function choose_place(me, p)
  me.memory.home = me.memory.home or me.position
  for _ = 1, TRIES do
    local offset = rotate(vec(p.range * math.sqrt(math.random()), 0), 2 * math.pi * math.random())
    local place = me.memory.home + offset + vec(0, 0, p.height * math.random())
    if world.is_free(place, 2 * me.radius) then
      me.target = place
      return
    end
  end
end

return brain {
  params = {
    range = param { 14, min = 0, doc = "How far from home its errands take it." },
    height = param { 0, min = 0, doc = "How far above home they may be, in a volume." },
    linger = param { 3, min = 0, doc = "Seconds that it stays at each place." },
  },
  start = "go",
  states = {
    go = { enter = choose_place, steer = "go_to", done = "arrived", otherwise = "linger", lasts = 30, next = "linger" },
    linger = { steer = "go_to", lasts = function(_, p) return p.linger * (0.5 + math.random()) end, next = "go" },
  },
}
