-- Gets between the target and a second party: the nearest agent with `tag`, or else the target's own target.
local arrival = require("lib.arrival")

---@param me Me
---@param tag string
---@param target Target
---@return Agent?
local function nearest_but(me, tag, target)
  local nearest, least = me:nearest(math.huge, tag), math.huge
  if nearest ~= target then return nearest end
  nearest = nil
  for _, other in ipairs(me:neighbours(math.huge, tag, 2)) do
    local gap = distance(other.position, me.position)
    if other ~= target and gap < least then
      nearest, least = other, gap
    end
  end
  return nearest
end

return recipe {
  params = {
    tag = param { "", doc = "The second party's tag. Empty is the target's target." },
    share = param { 0.5, min = 0, max = 1, doc = "Where it stands, from the target (0) to the second party (1)." },
    max_prediction = param { 1, min = 0, doc = "The most seconds ahead that the target's motion is trusted." },
  },
  ---@param me Me
  ---@param p Params
  ---@param target Target?
  desire = function(me, p, target)
    if not target then return nil end
    local other = target.target
    if p.tag ~= "" then other = nearest_but(me, p.tag, target) end
    if not other or other == me then return nil end
    local spot, velocity =
      lerp(target.position, other.position, p.share), lerp(target.velocity, other.velocity, p.share)
    local lead = math.min(distance(spot, me.position) / math.max(me.max_speed, 1e-6), p.max_prediction)
    return arrival.track(me, spot + velocity * (lead / 2), velocity, 1)
  end,
}
