-- Hauls a log to a bench, saws it and stores the plank. It stops for a meal and for the night, and then goes on.

---@param from number
---@param to number
---@return Score
local function between_hours(from, to)
  return function(_, p) return (world.time / p.day * 24 + 6 - from) % 24 < (to - from) % 24 and 1 end
end

--- A task spends `seconds` at a spot, and then changes how many things the colonist holds.
---@param name string
---@param params table
---@param gain integer
local function task(name, params, gain)
  local function finish(me, _, finished)
    if not finished then return end
    me.memory.held = (me.memory.held or 0) + gain
    me:emit(name)
  end
  return { name = name, brain = "use_spot", params = params, exit = finish }
end

return brain {
  params = { day = param { 80, min = 1, max = 86400, doc = "Seconds in a day. The first begins at six." } },
  states = {
    work = {
      score = 0.5,
      resume = true,
      sequence = {
        task("fetch", { tag = "log_pile", places = 3 }, 1),
        task("saw", { tag = "bench", seconds = 4 }, 0),
        task("store", { tag = "stockpile", places = 3 }, -1),
      },
    },
    eat = { score = between_hours(12, 16), brain = "use_spot", params = { tag = "seat", seconds = 3 }, cooldown = 20 },
    sleep = { score = between_hours(22, 6), brain = "use_spot", params = { tag = "bed", seconds = 86400 } },
  },
}
