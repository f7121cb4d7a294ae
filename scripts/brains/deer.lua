-- Grazes with the herd, and runs from wolves.

--- A cornered deer bolts for this many seconds, which takes it clear of the corner.
local BOLT_TIME = 1
--- It bolts this many radians from straight away, which is along a wall of a square corner.
local BOLT_ANGLE = 2.3

--- Sends `me` past the wolf on the freer side, by giving it a point behind itself to flee from.
---@param me Me
---@param wolf vector
local function bolt(me, wolf)
  local away = direction(me.position - wolf) * me.max_speed * BOLT_TIME
  local left, right = rotate(away, BOLT_ANGLE), rotate(away, -BOLT_ANGLE)
  local to_left = world.cast(me.position, me.position + left) or math.huge
  local to_right = world.cast(me.position, me.position + right) or math.huge
  me.target = me.position - (to_left > to_right and left or right)
  me.memory.bolts_until = world.time + BOLT_TIME
end

return brain {
  params = {
    panic_radius = param { 8, min = 0, max = 50, doc = "It runs from a wolf this near." },
    calm_radius = param { 14, min = 0, max = 50, doc = "It calms down once no wolf is this near." },
  },
  start = "graze",
  states = {
    graze = {
      steer = budget {
        "avoid_obstacles",
        { "separation", speed = 0.3 },
        blend {
          { "cohesion", tag = "deer", radius = 10, speed = 0.2, weight = 0.15 },
          { "alignment", tag = "deer", speed = 0.2, weight = 0.3 },
          { "wander", speed = 0.2 },
        },
      },
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        me.target = me:nearest(p.panic_radius, "wolf")
        if me.target then return "run" end
      end,
    },
    run = {
      steer = budget {
        "avoid_obstacles",
        "separation",
        blend { "evade", { "alignment", tag = "deer", weight = 0.4 } },
      },
      ---@param me Me
      ---@param p Params
      think = function(me, p)
        if world.time < (me.memory.bolts_until or 0) then return end
        me.target = me:nearest(math.max(p.calm_radius, p.panic_radius), "wolf")
        if not me.target then return "graze" end
        if me.stalled_for > 0 then bolt(me, me.target.position) end
      end,
    },
  },
}
