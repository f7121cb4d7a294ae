-- Grows suspicious by sight and sound, goes to the last known position, shares out the rooms near it, and gives up.
local perception = require("lib.perception")
local places = require("lib.places")

---@type Hook
local function watch(me, p)
  local is_sure = perception.look(me, p) and me.memory.suspicion >= 1
  if is_sure then me:broadcast(p.hearing * 3, "sentry", "alert", me.memory.last_known) end
  return is_sure and "chase" or (me:is_in("chase") or me:is_in("patrol") and me.memory.suspicion > 0.3) and "hunt"
end

---@type Claim
local function rooms_left(me, p)
  local function nearness(place, room)
    return (me.team["searched " .. room.id] or -math.huge) < world.time - p.patience and -distance(place, me.position)
  end
  return places.spots(me, "room", { centre = me.memory.last_known, radius = 16, unreachable = true, score = nearness })
end

local function to_last_known(me) me.target = me.memory.last_known end
local function to_claimed(me) me.target = me.claimed end
local function note_room(me) me.team["searched " .. me.claimed.id] = world.time end
local function door_in_the_way(me) return places.spots(me, "door", { centre = me.target, count = 1 }) end
local function open(me) return me.claimed and me:emit("open_" .. (me.claimed.public.name or "door")) end

local follow = { name = "go_to_last_known", enter = to_last_known, done = "arrived", otherwise = "search_room" }
local to_door = { name = "to_door", enter = to_claimed, done = "arrived" }
local open_door = { claim = door_in_the_way, sequence = { to_door, { name = "open", enter = open, lasts = 0.5 } } }
local search_room = {
  name = "search_room",
  claim = rooms_left,
  start = "enter_room",
  states = {
    enter_room = { enter = to_claimed, done = "arrived", otherwise = "open_door", next = "look_round" },
    open_door = open_door,
    look_round = { enter = note_room, steer = { "orbit", radius = 1, speed = 0.3 }, lasts = 2, next = "search_room" },
  },
}

return brain {
  params = perception.params { patience = param { 40, min = 0, max = 600, doc = "Seconds that a hunt may last." } },
  start = "patrol",
  think = watch,
  on = { noise = perception.hear, alert = function(me, _, place) perception.suspect(me, 1, place) end },
  states = {
    patrol = { steer = { "follow_path", speed = 0.4 } },
    chase = { enter = to_last_known, think = to_last_known, steer = "go_to" },
    hunt = {
      steer = { "go_to", speed = 0.7, stop_radius = 0.5 },
      lasts = function(_, p) return p.patience end,
      next = "give_up",
      done = function(me, p) return me.state == "hunt" and #rooms_left(me, p) == 0 end,
      sequence = { follow, search_room },
    },
    give_up = { enter = function(me) perception.suspect(me, -1) end, lasts = 1, next = "patrol" },
  },
}
