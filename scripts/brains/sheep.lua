-- Grazes until it sees a dog or hears another sheep's alarm, then bunches up and moves off.

---@param me Me
---@param p Params
local function notice_dog(me, p)
  me.target = me:nearest(p.sight, "dog")
  return me.target ~= nil
end

return brain {
  params = {
    sight = param { 6, min = 0, max = 50, doc = "It notices a dog this near." },
    earshot = param { 4, min = 0, max = 50, doc = "Its alarm carries this far." },
    calm_after = param { 3, min = 0, max = 30, doc = "Seconds without a dog before it grazes again." },
  },
  start = "graze",
  states = {
    graze = {
      steer = budget { "avoid_obstacles", { "separation", speed = 0.2 }, { "wander", speed = 0.04 } },
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        if notice_dog(me, p) then return "alarmed" end
      end,
      on = { alarm = function() return "startled" end },
    },
    startled = { lasts = 0.25, next = "alarmed" },
    alarmed = {
      steer = budget {
        "avoid_obstacles",
        { "separation", radius = 1.2 },
        blend {
          { "flee", panic_radius = 9, weight = 2 },
          { "cohesion", tag = "sheep", radius = 12, speed = 0.6, weight = 0.6 },
          { "stop", weight = 0.4 },
        },
      },
      ---@param me Me
      ---@param p Params
      enter = function(me, p)
        me.memory.last_fright = world.time
        me:broadcast(p.earshot, "sheep", "alarm")
      end,
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        if notice_dog(me, p) then me.memory.last_fright = world.time end
        if world.time - me.memory.last_fright > p.calm_after then return "graze" end
      end,
    },
  },
}
