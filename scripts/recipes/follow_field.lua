-- Goes where a flow field points. Where its vectors are shorter than 1, it cares less.
return recipe {
  params = {
    field = param { "flow", doc = "The field's name." },
    look_ahead = param { 0.3, min = 0, doc = "Seconds ahead that it reads the field." },
  },
  ---@param me Me
  ---@param p Params
  desire = function(me, p)
    local flow = world.field(p.field, me.position + me.velocity * p.look_ahead)
    return direction(flow) * me.max_speed, math.min(1, length(flow))
  end,
}
