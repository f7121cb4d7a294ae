-- Patrols its path, chases an intruder that it sees, investigates a `noise`, and gives up.
local vision = require("lib.vision")

---@param me Me
---@param p Params
local function look_out(me, p)
  local intruder = vision.nearest(me, p.sight, p.fov, "intruder")
  if not intruder then return nil end
  me.target = intruder
  return "chase"
end

--- A noise's value is where it came from.
---@param me Me
---@param place vector
local function hear(me, _, place)
  if typeof(place) ~= "vector" then return nil end
  me.target = place
  return "investigate"
end

return brain {
  params = {
    sight = param { 9, min = 0, max = 50, doc = "How far it sees." },
    fov = param { 2, min = 0, max = 7, doc = "How wide it sees, in radians." },
    patience = param { 3, min = 0, max = 30, doc = "Seconds that it looks about before it gives up." },
  },
  start = "patrol",
  think = look_out,
  states = {
    patrol = { steer = budget { "avoid_obstacles", { "follow_path", speed = 0.45 } }, on = { noise = hear } },
    chase = {
      steer = "go_to",
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        local intruder = me.target
        if intruder and vision.sees(me, intruder.position, p.sight, p.fov) then return nil end
        me.target = intruder and intruder.position
        return intruder and "investigate" or "search"
      end,
    },
    investigate = {
      steer = { "go_to", speed = 0.7, stop_radius = 1 },
      on = { noise = hear },
      done = "arrived",
      otherwise = "search",
      lasts = 15,
      next = "search",
    },
    search = {
      on = { noise = hear },
      ---@param me Me
      think = function(me) me:face(rotate(me.heading, 0.2)) end,
      lasts = function(_, p) return p.patience end,
      ---@param me Me
      exit = function(me)
        me:face(nil)
        if me.target and not me.target.id then me.target = nil end
      end,
    },
  },
}
