-- Sidesteps the agent that it would hit soonest. For dense crowds, set avoid_horizon instead.
return recipe {
  params = {
    look_ahead = param { 1.5, min = 0, doc = "Seconds ahead that it looks." },
    padding = param { 0.3, min = 0, doc = "Room to leave between bodies." },
    radius = param { 12, min = 0, doc = "The least distance that it looks, for agents bigger or faster than itself." },
    tag = param { "", doc = "Only agents with this tag count. Empty is everyone." },
    most = param { 64, min = 1, doc = "Only so many of the nearest count, which keeps a pile cheap." },
  },
  ---@param me Me
  ---@param p Params
  desire = function(me, p)
    local soonest, dodge = p.look_ahead, nil
    local sight = math.max(p.radius, 2 * (me.max_speed * p.look_ahead + me.radius) + p.padding)
    for _, other in ipairs(me:neighbours(sight, p.tag, p.most)) do
      local offset, closing = other.position - me.position, me.velocity - other.velocity
      local time = dot(offset, closing) / math.max(dot(closing, closing), 1e-9)
      local miss = closing * time - offset
      local room = me.radius + other.radius + p.padding
      if other.radius > 0 and time > 0 and length(miss) < room then
        local until_touch = math.max(0, time - math.sqrt(room * room - length(miss) ^ 2) / length(closing))
        if until_touch < soonest then
          -- Dead centre, both keep right.
          soonest = until_touch
          dodge = length(miss) > 0.01 * room and direction(miss) or -perpendicular(direction(closing))
        end
      end
    end
    if not dodge then return nil end
    return me.velocity + dodge * me.max_speed, math.min(1, 2 * (1 - soonest / p.look_ahead))
  end,
}
