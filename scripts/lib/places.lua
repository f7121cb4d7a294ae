-- Finds somewhere to stand: cover, a vantage point, a way out or a free bed.
local vision = require("lib.vision")

local places = {}

--- Turning by this from one sample to the next spreads them evenly over a disc.
local GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
--- It searches this many metres, tries this many samples, and lists this many spots, unless it is told otherwise.
local RADIUS, SAMPLES, SPOTS = 8, 48, 8
--- A shadow may be narrower than the samples are apart. So it also tries places behind this many obstacles, at these
--- angles from straight behind, and this many of its radii off them.
local OBSTACLES, ANGLES, BERTH = 8, { 0, 0.25, -0.25 }, 1.1

local OPTIONS = { "centre", "radius", "count", "hidden_from", "crouch", "seen_from", "within", "unreachable", "score" }

---@class PlaceQuery
---@field centre vector|Target|nil The middle of the disc that is searched. `me` by default.
---@field radius number? The disc's size, 8 by default.
---@field count integer? Samples, 48 by default; or the most spots to list, 8 by default.
---@field hidden_from vector|Target|nil Someone who stands here must see no part of the body.
---@field crouch number? How tall the body is when it hides. Eye height by default.
---@field seen_from vector|Target|nil Someone who stands here must see the body when that stands.
---@field within number? The furthest from `me`, in a straight line.
---@field unreachable boolean? With true, it keeps places that there is no way to.
---@field score (fun(place: vector, spot: Agent?): number|false|nil)? The highest wins, and nil refuses. The nearest wins by default.

---@class Candidate
---@field place vector
---@field spot Agent?
---@field score number
---@field order integer It settles ties.

---@param where any A vector, anything with a `position`, or nil.
---@return vector?
local function point_of(where)
  if typeof(where) == "vector" then return where end
  return where and where.position
end

---@param head vector
---@param radius number
---@param eye vector
---@return boolean
local function is_hidden(head, radius, eye)
  local side = direction(perpendicular(vec(head.x - eye.x, head.y - eye.y))) * radius
  return not (world.sees(eye, head) or world.sees(eye, head + side) or world.sees(eye, head - side))
end

--- A misspelt filter would otherwise let every place through.
---@param query PlaceQuery
local function refuse_unknown_options(query)
  for key in pairs(query) do
    if not table.find(OPTIONS, key) then
      error("`lib.places` has no option `" .. tostring(key) .. "`; try " .. table.concat(OPTIONS, ", "), 3)
    end
  end
end

--- Returns the score of `place`, or nil if the query refuses it.
---@param me Me
---@param query PlaceQuery
---@param place vector
---@param spot Agent?
---@return number|false|nil
local function judge(me, query, place, spot)
  local gap, hidden_from, seen_from =
    distance(place, me.position), point_of(query.hidden_from), point_of(query.seen_from)
  if
    gap > (query.within or math.huge)
    or (seen_from and not world.sees(vision.above(seen_from), vision.above(place)))
    or (hidden_from and not is_hidden(vision.above(place, query.crouch), me.radius, vision.above(hidden_from)))
  then
    return nil
  end
  me:draw_point(place)
  return not query.score and -gap or query.score(place, spot)
end

--- Returns the `most` best. Asking for a way is dear, so it asks of no more than it must.
---@param me Me
---@param query PlaceQuery
---@param candidates Candidate[]
---@param most integer
---@return Candidate[]
local function best_in_reach(me, query, candidates, most)
  table.sort(candidates, function(a, b) return a.score > b.score or (a.score == b.score and a.order < b.order) end)
  local kept = {}
  for _, candidate in ipairs(candidates) do
    if #kept >= most then break end
    if query.unreachable or me:can_reach(candidate.place) ~= false then table.insert(kept, candidate) end
  end
  return kept
end

--- Returns the places to try, all in one disc.
---@param me Me
---@param query PlaceQuery
---@return vector[]
local function samples_for(me, query)
  local centre, radius, count = point_of(query.centre) or me.position, query.radius or RADIUS, query.count or SAMPLES
  local samples, eye = {}, point_of(query.hidden_from)
  for sample = 0, count - 1 do
    local reach = radius * math.sqrt(sample / math.max(count - 1, 1))
    table.insert(samples, centre + rotate(vec(reach, 0), sample * GOLDEN_ANGLE))
  end
  for order, obstacle in ipairs(eye and me:obstacles(radius + distance(me.position, centre)) or {}) do
    if order > OBSTACLES then break end
    local behind = direction((obstacle.position - eye) * vec(1, 1, 0)) * (obstacle.radius + BERTH * me.radius)
    for _, angle in ipairs(ANGLES) do
      local place = obstacle.position + rotate(behind, angle)
      if distance(place, centre) <= radius then table.insert(samples, place) end
    end
  end
  return samples
end

--- The best place where `me`'s body fits, and its score; or nil. The same query gives the same samples.
---@param me Me
---@param query PlaceQuery
---@return vector?, number?
function places.best(me, query)
  refuse_unknown_options(query)
  local candidates = {}
  for order, place in ipairs(samples_for(me, query)) do
    local score = world.is_free(place, me.radius) and judge(me, query, place)
    if score then table.insert(candidates, { place = place, score = score, order = order }) end
  end
  local best = best_in_reach(me, query, candidates, 1)[1]
  if not best then return nil, nil end
  return best.place, best.score
end

--- A list of the best agents with `tag`, the best first, for a `claim` to return.
---@param me Me
---@param tag string
---@param query PlaceQuery?
---@return Agent[]
function places.spots(me, tag, query)
  if type(tag) ~= "string" then error("`places.spots` needs a tag, as in `places.spots(me, 'bed')`", 2) end
  query = query or {}
  refuse_unknown_options(query)
  local centre, radius = point_of(query.centre) or me.position, query.radius or RADIUS
  local candidates, spots = {}, {}
  for order, spot in ipairs(me:neighbours(radius + distance(me.position, centre), tag)) do
    local score = distance(spot.position, centre) <= radius and judge(me, query, spot.position, spot)
    if score then table.insert(candidates, { place = spot.position, spot = spot, score = score, order = order }) end
  end
  for _, candidate in ipairs(best_in_reach(me, query, candidates, query.count or SPOTS)) do
    table.insert(spots, candidate.spot)
  end
  return spots
end

return places
