-- Finds somewhere to stand: cover, a vantage point or a way out.
local places = {}

--- Turning by this from one sample to the next spreads them evenly over a disc.
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

local OPTIONS = { "centre", "radius", "count", "hidden_from", "seen_from", "within", "score" }

---@class PlaceQuery
---@field centre vector|Target|nil The middle of the disc that is sampled. `me` by default.
---@field radius number? The disc's size, 8 by default.
---@field count integer? Samples, 48 by default.
---@field hidden_from vector|Target|nil An obstacle must hide the whole body from here.
---@field seen_from vector|Target|nil No obstacle may lie between the place and here.
---@field within number? The furthest from `me`, in a straight line.
---@field score (fun(place: vector): number|false|nil)? The highest wins, and nil refuses. The nearest wins by default.

---@param where any A vector, anything with a `position`, or nil.
---@return vector?
local function point_of(where)
  if typeof(where) == "vector" then return where end
  return where and where.position
end

---@param place vector
---@param radius number
---@param eye vector
---@return boolean
local function is_hidden(place, radius, eye)
  local side = direction(perpendicular(vec(place.x - eye.x, place.y - eye.y))) * radius
  return (world.cast(eye, place) and world.cast(eye, place + side) and world.cast(eye, place - side)) ~= nil
end

--- A misspelt filter would otherwise let every place through.
---@param query PlaceQuery
local function refuse_unknown_options(query)
  for key in pairs(query) do
    if not table.find(OPTIONS, key) then
      error("`places.best` has no option `" .. tostring(key) .. "`; try " .. table.concat(OPTIONS, ", "), 3)
    end
  end
end

--- The best place where `me`'s body fits, and its score; or nil. The same query gives the same samples.
---@param me Me
---@param query PlaceQuery
---@return vector?, number?
function places.best(me, query)
  refuse_unknown_options(query)
  local centre, radius, count = point_of(query.centre) or me.position, query.radius or 8, query.count or 48
  local hidden_from, seen_from = point_of(query.hidden_from), point_of(query.seen_from)
  local best, best_score
  for sample = 0, count - 1 do
    local place = centre + rotate(vec(radius * math.sqrt(sample / math.max(count - 1, 1)), 0), sample * GOLDEN_ANGLE)
    local gap = distance(place, me.position)
    if
      gap <= (query.within or math.huge)
      and world.is_free(place, me.radius)
      and not (seen_from and world.cast(seen_from, place))
      and (not hidden_from or is_hidden(place, me.radius, hidden_from))
    then
      local score = not query.score and -gap or query.score(place)
      if score and (not best or score > best_score) then
        best, best_score = place, score
      end
      me:draw_point(place)
    end
  end
  return best, best_score
end

return places
