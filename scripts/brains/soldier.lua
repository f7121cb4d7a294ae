-- Keeps its place in a formation round its target, and takes a route to it when it is out of sight.
local arrival = require("lib.arrival")
local formation = require("lib.formation")

---@param me Me
---@param p Params
local function place(me, p)
  local leader = me.target
  return leader and formation.place(me, leader, p.shape, p.spacing, "soldier")
end

---@param me Me
---@param slot Target?
local function keep_station(me, _, slot)
  if not slot or world.cast(me.position, slot.position, me.radius) then return nil end
  return arrival.track(me, slot.position, slot.velocity, 1)
end

return brain {
  params = {
    shape = param { "wedge", doc = "line, wedge, ring or column." },
    spacing = param { 1.4, min = 0, max = 20, doc = "Metres between slots." },
  },
  steer = priority { { keep_station, name = "keep_station", target = place }, "go_to" },
}
