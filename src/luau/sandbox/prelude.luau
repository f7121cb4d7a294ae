--# selene: allow(unscoped_variables, global_usage, incorrect_standard_library_use, shadowing)
-- The globals that are quicker or simpler in Lua than in Rust. `library.rs` lists them.
-- The types let Luau compile vector arithmetic inline.
local native = ...
local globals = _G
local charge, pow, sin, cos = native.charge, math.pow, math.sin, math.cos
local raw_pcall, raw_xpcall, raw_setmetatable = pcall, xpcall, setmetatable
local raw_gmatch, raw_match, raw_dot = string.gmatch, string.match, vector.dot

-- Vectors

globals.vec, globals.length = vector.create, vector.magnitude

-- Luau's own gives zero or minus zero, as it is interpreted or compiled to machine code.
function globals.dot(a: vector, b: vector): number
  return raw_dot(a, b) + 0
end

globals.vector.dot = globals.dot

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
  local sine, cosine = sin(angle), cos(angle)
  return vector.create(v.x * cosine - v.y * sine, v.x * sine + v.y * cosine, v.z)
end

-- Luau's own lerps round differently from one processor to another.
function globals.lerp(a: any, b: any, t: number): any
  if t == 1 then return b end
  return a + (b - a) * t
end

globals.math.lerp, globals.vector.lerp = globals.lerp, globals.lerp

-- Errors

-- Raising an error takes as long as a long loop, and copies its message.
local function pay_for_error(ok: boolean, ...: any): (boolean, ...any)
  if not ok then charge(200 + if type((...)) == "string" then #(...) / 16 else 0) end
  return ok, ...
end

function globals.pcall(...: any): (boolean, ...any)
  return pay_for_error(raw_pcall(...))
end

function globals.xpcall(...: any): (boolean, ...any)
  return pay_for_error(raw_xpcall(...))
end

-- Tables

local function expect_table(subject: any, name: string)
  if type(subject) ~= "table" then error(`invalid argument #1 to '{name}' (table expected, got {type(subject)})`, 0) end
end

function globals.setmetatable(subject: any, meta: any): any
  if type(meta) == "table" then
    if rawget(meta, "__mode") ~= nil then error("weak tables are not available: when they empty is not repeatable", 0) end
    native.keep_strong(meta)
  end
  return raw_setmetatable(subject, meta)
end

local function read_record(record: any, key: any): any
  return record[key]
end

-- An iterator over the keys that `subject` has now, in the order that `order.rs` gives. With
-- `after`, only those that follow it.
local function walk(subject: any, after: any): () -> (any, any)
  local keys, count, is_record = native.ordered_keys(subject, after)
  local read = if is_record then read_record else rawget
  local at = 0
  return function()
    while at < count do
      at += 1
      local key = if keys then keys[at] else at
      local value = if keys then read(subject, key) else rawget(subject, at)
      if value ~= nil then return key, value end
    end
    return nil
  end
end

-- A loop of calls to `next` carries on with one walk, so that it sorts only once.
local walked = {}

local function next(subject: any, key: any): (any, any)
  expect_table(subject, "next")
  if key == nil then
    if rawequal(walked.subject, subject) then walked.subject = nil end
    local first, is_record = native.first_key(subject)
    if first == nil then return nil end
    return first, if is_record then subject[first] else rawget(subject, first)
  end
  local call = native.call_number()
  if not (walked.call == call and rawequal(walked.subject, subject) and rawequal(walked.key, key)) then
    walked.call, walked.subject, walked.step = call, subject, walk(subject, key)
  end
  local found, value = walked.step()
  walked.key = found
  if found == nil then return nil end
  return found, value
end

globals.next = next

function globals.pairs(subject: any): (any, any, nil)
  expect_table(subject, "pairs")
  if native.has_nameless_keys(subject) then
    error("pairs does not take tables or functions as keys; key by name or id", 0)
  end
  return next, subject, nil
end

function globals.table.foreach(subject: any, visit: (any, any) -> any): ...any
  expect_table(subject, "foreach")
  for key, value in walk(subject) do
    local result = visit(key, value)
    if result ~= nil then return result end
  end
end

function globals.table.foreachi(list: any, visit: (number, any) -> any): ...any
  expect_table(list, "foreachi")
  for index = 1, rawlen(list) do
    local result = visit(index, rawget(list, index))
    if result ~= nil then return result end
  end
end

-- Text

function globals.string.gmatch(text: string, pattern: string): () -> ...any
  local step = raw_gmatch(text, pattern)
  -- Its matches pass over the text once between them.
  charge(string.len(text) / 8)
  return function()
    return native.match_step(text, pattern, step)
  end
end

local function captures(text: string, first: number?, last: number?, ...: any): ...any
  if not first then return nil end
  if select("#", ...) == 0 then return string.sub(text, first, last) end
  return ...
end

-- Only `find` tells how much text a match passed over, which is what it costs.
function globals.string.match(text: string, pattern: string, start: number?): ...any
  -- Luau's own raises the usual error for a missing argument.
  if not (text and pattern) then return raw_match(text, pattern) end
  return captures(text, string.find(text, pattern, start))
end

function globals.print(...: any)
  local words = table.pack(...)
  for at = 1, words.n do
    words[at] = tostring(words[at])
  end
  native.print(table.concat(words, " "))
end

-- What `rewrite.rs` has scripts call

function globals.__moonsteer_each(generator: any, state: any, control: any): (any, any, any)
  if generator == next and control == nil and type(state) == "table" then return walk(state) end
  if type(generator) == "table" and not native.iterates_itself(generator) then return walk(generator) end
  return generator, state, control
end

local function power(base: any, exponent: any): any
  if type(base) == "string" then base = tonumber(base) or base end
  if type(exponent) == "string" then exponent = tonumber(exponent) or exponent end
  -- Unless both are numbers, this is a metamethod or an error.
  if type(base) ~= "number" or type(exponent) ~= "number" then return base ^ exponent end
  if exponent == 2 then return base * base end
  if exponent == 3 then return base * base * base end
  if exponent == 0.5 then return math.sqrt(base) end
  return pow(base, exponent)
end

globals.__moonsteer_power = power

function globals.__moonsteer_floor_divide(dividend: any, divisor: any): any
  local has_vector = type(dividend) == "vector" or type(divisor) == "vector"
  if has_vector and type(dividend) ~= "table" and type(divisor) ~= "table" then
    local a, b = dividend * vector.one, divisor * vector.one
    return vector.create(a.x // b.x, a.y // b.y, a.z // b.z)
  end
  return dividend // divisor
end

function globals.__moonsteer_update_field(operate: (any, any) -> any, subject: any, key: any, operand: any)
  subject[key] = operate(subject[key], operand)
end

function globals.__moonsteer_pause(...: any): ...any
  return ...
end

-- Whether the C++ compiler has fused multiplications into subtractions. Each result is exactly zero if it has not.
-- Strings and `pcall` send the work through the C++, even where this file is machine code.
local third = vector.create(1 / 3, 1 / 7, 1 / 11)
local _, across = raw_pcall(vector.cross, third, third)
return native.one % native.tenth ~= 0 or across ~= vector.zero
