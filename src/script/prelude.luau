-- The globals that are quicker in Lua than in Rust, and guards on Luau's own library.
-- The types let Luau compile vector arithmetic inline.
local native = ...
local charge, out_of_memory, agent_id, record_keys = native.charge, native.out_of_memory, native.agent_id, native.record_keys
local raw_pcall, raw_xpcall, raw_tostring, raw_setmetatable = pcall, xpcall, tostring, setmetatable
local find, split, move, sort, concat = string.find, string.split, table.move, table.sort, table.concat
local globals = { vec = vector.create, length = vector.magnitude, dot = vector.dot }

function globals.distance(a: vector, b: vector): number
  return vector.magnitude(a - b)
end

function globals.direction(v: vector): vector
  local size = vector.magnitude(v)
  if size == 0 then return v * 0 end
  return v / size
end

function globals.truncate(v: vector, limit: number): vector
  local size = vector.magnitude(v)
  if size > limit and size > 0 then return v * (math.max(limit, 0) / size) end
  return v
end

function globals.perpendicular(v: vector): vector
  return vector.create(-v.y, v.x, v.z)
end

function globals.rotate(v: vector, angle: number): vector
  local sin, cos = math.sin(angle), math.cos(angle)
  return vector.create(v.x * cos - v.y * sin, v.x * sin + v.y * cos, v.z)
end

-- Luau's own lerps round differently from one processor to another.
function globals.lerp(a, b, t)
  if t == 1 then return b end
  return a + (b - a) * t
end

-- Running out of memory must end the call, as every other limit does.
local function checked(ok, ...)
  if not ok and ... == "not enough memory" then out_of_memory() end
  return ok, ...
end

function globals.pcall(...)
  return checked(raw_pcall(...))
end

function globals.xpcall(body, handler, ...)
  local function handle(problem)
    checked(false, problem)
    return handler(problem)
  end
  return checked(raw_xpcall(body, handle, ...))
end

local function has_address(value)
  local kind = type(value)
  return kind == "table" or kind == "function"
end

-- An address differs from run to run.
function globals.tostring(value)
  local text = raw_tostring(value)
  if not has_address(value) or not find(text, "^%a+: 0x") then return text end
  local id = agent_id(value)
  return if id then "agent " .. id else type(value)
end

local function sort_key(key)
  if not has_address(key) then return type(key) .. raw_tostring(key) end
  local id = agent_id(key)
  if not id then error("pairs cannot put tables or functions in a repeatable order; key by name or id", 0) end
  return string.format("%020d", id)
end

local function visit(subject, keys)
  local at = 0
  return function()
    repeat
      at += 1
    until keys[at] == nil or subject[keys[at]] ~= nil
    if keys[at] ~= nil then return keys[at], subject[keys[at]] end
    return nil
  end
end

-- Agents used as keys would come in order of address, which would desync a game.
function globals.pairs(subject)
  if type(subject) ~= "table" then error(`invalid argument #1 to 'pairs' (table expected, got {type(subject)})`, 0) end
  local keys = getmetatable(subject) == "record" and record_keys(subject)
  if keys then return visit(subject, keys) end
  for key in next, subject do
    if has_address(key) then
      local order = {}
      keys = {}
      for each in next, subject do
        table.insert(keys, each)
        order[each] = sort_key(each)
      end
      sort(keys, function(a, b)
        return order[a] < order[b]
      end)
      return visit(subject, keys)
    end
  end
  return next, subject, nil
end

function globals.setmetatable(subject, meta)
  if type(meta) == "table" and rawget(meta, "__mode") ~= nil then
    error("weak tables are not available: when they empty is not repeatable", 0)
  end
  return raw_setmetatable(subject, meta)
end

function globals.print(...)
  local words = table.pack(...)
  for at = 1, words.n do
    words[at] = globals.tostring(words[at])
  end
  native.print(concat(words, " "))
end

-- These cannot be interrupted, so they pay first.
local function pay(work)
  if work > 64 then charge(work) end
end

local function pay_for_search(text, sought)
  if type(text) == "string" and type(sought) == "string" then
    pay(math.max(#text - #sought, 0) * (1 + #sought / 64) / 8)
  end
end

local library = { string = {}, table = {}, math = { lerp = globals.lerp }, vector = { lerp = globals.lerp } }

function library.string.find(text, sought, ...)
  pay_for_search(text, sought)
  return find(text, sought, ...)
end

function library.string.split(text, ...)
  pay_for_search(text, ... or ",")
  return split(text, ...)
end

function library.table.move(from, first, last, ...)
  pay(((tonumber(last) or 0) - (tonumber(first) or 0)) / 4)
  return move(from, first, last, ...)
end

function library.table.sort(list, ...)
  if type(list) == "table" then pay(rawlen(list) * math.log(rawlen(list) + 1, 2) / 2) end
  return sort(list, ...)
end

local function bind(call, index)
  return function(...)
    return call(index, ...)
  end
end

-- Errors from Rust would otherwise reach scripts as userdata.
local function raising(attempt)
  return function(argument)
    local value, problem = attempt(argument)
    if problem then error(problem, 0) end
    return value
  end
end

local function iterate(record)
  return visit(record, record_keys(record))
end

return { globals = globals, library = library, bind = bind, raising = raising, iterate = iterate }
