-- Drives the sheep towards its target, from behind whichever has strayed furthest.

--- Where the dog should stand, or nil once every sheep is home.
---@param me Me
---@param p Params
---@return vector?
local function driving_spot(me, p)
  local fold, straggler, furthest = me.target, nil, p.fold_radius
  if not fold then return nil end
  for _, sheep in ipairs(me:neighbours(math.huge, "sheep")) do
    local gap = distance(sheep.position, fold.position)
    if gap > furthest then
      straggler, furthest = sheep, gap
    end
  end
  return straggler and straggler.position + direction(straggler.position - fold.position) * p.distance
end

return brain {
  params = {
    distance = param { 3.5, min = 0, max = 20, doc = "How far behind a sheep it works." },
    fold_radius = param { 6, min = 0, max = 50, doc = "Sheep this near its target are home." },
  },
  steer = budget {
    "avoid_obstacles",
    { "separation", tag = "sheep", radius = 3, weight = 0.6 },
    { "arrive", target = driving_spot },
  },
}
