---@meta
-- moonsteer's script API, for lua-language-server. Nothing here runs.

---Three numbers. x and y are the ground, and z is up.
---@class vector
---@field x number
---@field y number
---@field z number
---@operator add(vector): vector
---@operator sub(vector): vector
---@operator mul(number|vector): vector
---@operator div(number|vector): vector
---@operator unm: vector

---Numbers, booleans, strings, vectors, agents, or lists or records of these, by name.
---@alias Record table<string, any>

---A recipe's or a brain's params, as the behaviour file set them. Read-only.
---@alias Params table<string, any>

---An agent or a point. A point has no `id`, `heading`, `state` or `target`.
---@class Target
---@field position vector
---@field velocity vector
---@field heading vector? A unit vector.
---@field id integer?
---@field speed number
---@field radius number
---@field alive boolean False for a remembered agent that has gone, which then has only its `id`.
---@field mass number?
---@field base_speed number? Its `max_speed` before any region, `speed_scale` or entry has scaled that.
---@field max_force number?
---@field response_time number?
---@field solid boolean?
---@field avoid_horizon number?
---@field turning_radius number?
---@field reverse_speed number?
---@field min_speed number?
---@field priority number?
---@field max_speed number?
---@field target Target? `me` may assign its own a vector, an agent or nil.
---@field state string?
---@field idle boolean? It is standing by choice, or going back to where it was moved from.
---@field team_name string?
---@field region string? The name of the region that it is in.
---@field link string? The name of the link that is carrying it.
---@field public public Record? The keys of its memory that its behaviour lists in `public`.
---@field has_tag fun(self: Target, tag: string): boolean
---@field is_in fun(self: Target, state: string): boolean Whether it is in that state, at any level.
---@field followers fun(self: Target, tag: string?): Agent[] Those whose target it is, in order of id.
---@field holders fun(self: Target, name: string): Agent[] Those that hold a place of that name on it, in order of id.

---Any agent. Read-only.
---@class Agent: Target
---@field heading vector A unit vector.
---@field id integer
---@field mass number
---@field base_speed number Its `max_speed` before any region, `speed_scale` or entry has scaled that.
---@field max_force number
---@field response_time number
---@field solid boolean
---@field avoid_horizon number
---@field turning_radius number
---@field reverse_speed number
---@field min_speed number
---@field priority number
---@field max_speed number
---@field idle boolean It is standing by choice, or going back to where it was moved from.
---@field team_name string
---@field public public Record The keys of its memory that its behaviour lists in `public`.

---@class Path
---@field id number Changes when the path is replaced.
---@field length number
---@field looped boolean
---@field radius number
---@field point fun(self: Path, s: number): vector The point `s` metres along.
---@field project fun(self: Path, point: vector, from_s: number?): number The nearest `s`; with `from_s`, only just ahead of that.

---@class Obstacle
---@field position vector Its middle.
---@field radius number Of a circle that holds it.
---@field closest vector Its nearest point.

---@class SpawnOptions
---@field velocity vector?
---@field heading vector?
---@field target vector|Target|nil
---@field memory Record?
---@field team string?

---The agent that is running.
---@class Me: Agent
---@field target any `me` may assign its own a vector, an agent or nil.
---@field memory Record Kept across states, reloads and saves.
---@field team Record Shared by its team. Writes land at the end of the step.
---@field path any Assign a name, a list of points or nil. Reads back as a `Path` or nil.
---@field speed_scale number Assignable. Multiplies `max_speed`.
---@field time_in_state number Seconds in its innermost state.
---@field order integer Changes whenever it is given a new target.
---@field since_think number Seconds since its last think.
---@field outcome string? How its order has ended: `arrived`, `unreachable` or `stalled`.
---@field claimed Agent|string|nil The subject of its innermost claim.
---@field stalled_for number Seconds for which it has wanted to move and got nowhere.
---@field neighbours fun(self: Me, radius: number, tag: string?, most: number?): Agent[] With `most`, only so many of the nearest.
---@field nearest fun(self: Me, radius: number, tag: string?, test: (fun(other: Agent): any)?): Agent?
---@field flock fun(self: Me, radius: number, tag: string?, fov: number?, most: number?): integer, vector, vector, vector Count, centre, mean velocity, push.
---@field slot fun(self: Me, leader: Target, shape: string, spacing: number, tag: string?): vector Its place in a formation: x is ahead of the leader, and y to its left.
---@field obstacles fun(self: Me, radius: number): Obstacle[] Nearest first.
---@field route fun(self: Me, point: vector, approach: boolean?): vector?, number, vector, vector, true? Direction, distance left, next corner, direction after it, and whether it falls short.
---@field route_length fun(self: Me, point: vector): number? Metres. `math.huge` with no way, and nil until it is known.
---@field can_reach fun(self: Me, point: vector): boolean? Whether there is a way there. It is nil while that is being worked out.
---@field settle fun(self: Me, own: Record, goal: vector, left: number, stop_radius: number, ahead: vector?): boolean, boolean Whether it should stand, at `goal` or as near as a crowd allows; and whether to report its arrival now.
---@field face fun(self: Me, direction: vector?) Holds the heading there until it is given nil.
---@field emit fun(self: Me, name: string, value: any) An event for the game.
---@field report_arrival fun(self: Me, goal: vector) Emits `arrived`. If `goal` is where its target is, its order has ended, however far off it stands.
---@field send fun(self: Me, other: Target, name: string, value: any) A message, delivered in the next step.
---@field broadcast fun(self: Me, radius: number, tag: string?, name: string, value: any) A message to each neighbour.
---@field set_tag fun(self: Me, tag: string, is_on: boolean) From the next step.
---@field spawn fun(self: Me, behaviour: string, position: vector, options: SpawnOptions?) At the end of the step.
---@field despawn fun(self: Me) At the end of the step.
---@field become fun(self: Me, behaviour: string) At the end of the step.
---@field push fun(self: Me, impulse: vector) A knock-back, of `impulse / mass / drag` metres.
---@field draw_line fun(self: Me, from: vector, to: vector)
---@field draw_circle fun(self: Me, centre: vector, radius: number)
---@field draw_point fun(self: Me, point: vector)

---@class Bounds
---@field min vector
---@field max vector
---@field edge "Wrap"|"Solid"

---@class World
---@field dt number Seconds in a step.
---@field time number Seconds simulated before this step.
---@field space "Plane"|"Volume"
---@field bounds Bounds?
---@field vars Record Set by the game. Read-only.
---@field cast fun(from: vector, to: vector, padding: number?): number?, vector, vector The first hit: distance, normal, point.
---@field sees fun(from: vector, to: vector): boolean Whether nothing blocks sight along that line, in three dimensions.
---@field room fun(from: vector, to: vector, padding: number?): number? Metres that a body may walk along that line before a wall or forbidden ground. Nil if it may go all the way.
---@field is_free fun(point: vector, radius: number?): boolean Whether a body could stand there.
---@field field fun(name: string, position: vector): vector
world = {}

---The functions that the game has added.
---@type table<string, function>
host = {}

---@alias Desire fun(me: Me, p: Params, target: Target?, own: Record): vector?, number?
---@alias Hook fun(me: Me, p: Params): string|false|nil
---@alias Test fun(me: Me, p: Params): any
---@alias Score fun(me: Me, p: Params): number|false|nil
---@alias Claim fun(me: Me, p: Params): Target|string|(Target|string)[]|nil, string?, integer?
---@alias Quantity number|Score
---@alias Handler fun(me: Me, p: Params, value: any, sender: Agent?): string|false|nil

---A recipe's name, a function, a stack, or a table round one of these.
---@alias Entry string|Desire|table

---@class Recipe
---@field params table<string, any>?
---@field desire Desire Returns a desired velocity and an urgency, or nil to abstain.

---@class State
---@field steer Entry?
---@field think Hook? May return the next state's name.
---@field enter fun(me: Me, p: Params)?
---@field exit fun(me: Me, p: Params, finished: boolean)? `finished` is false if it was interrupted.
---@field on table<string, Handler>?
---@field states table<string, State>? Its children.
---@field start string? The child that it begins in.
---@field sequence State[]? Its children, in order.
---@field name string? Only in a `sequence`.
---@field lasts Quantity? It ends after this many seconds.
---@field done (Test|"arrived")? It ends when this is true at a think.
---@field next string? Where it goes when it ends.
---@field otherwise string? Where it goes if it has no way to its target, or is stuck.
---@field resume boolean? After an interruption, it goes on from where it was.
---@field cooldown Quantity? Seconds after it is left for which it cannot be entered.
---@field score Quantity? Its parent takes the child with the best.
---@field stickiness Quantity? Added to the score of the child that it is in.
---@field claim Claim? A subject or a list of them, a name and a number of places.
---@field brain string? The brain whose states are its children.
---@field params table<string, any>? Values for the params of that brain.

---@class Brain
---@field params table<string, any>?
---@field states table<string, State>?
---@field start string?
---@field sequence State[]?
---@field stickiness Quantity?
---@field think Hook? Runs in every state, and goes first.
---@field on table<string, Handler>? These run in every state, and go first.
---@field steer Entry? Only with no `states`.
---@field enter fun(me: Me, p: Params)? Runs in the agent's first step.
---@field exit fun(me: Me, p: Params)? Only with no `states`.

---@param definition Recipe
---@return Recipe
function recipe(definition) end

---@param definition Brain
---@return Brain
function brain(definition) end

---Changes a brain of any pack. A hook is added, any other key replaces, and `false` removes a state or a key.
---@param name string The brain's name.
---@param changes table
---@return table
function patch(name, changes) end

---In a patch's `steer`, it stands for the `steer` that was there.
---@type table
inherited = {}

---A default, with a range and a line of doc.
---@param definition { [1]: any, min: number?, max: number?, doc: string? }
---@return any
function param(definition) end

---A weighted sum.
---@param entries Entry[]
---@return table
function blend(entries) end

---The first entry that has something to say.
---@param entries Entry[]
---@return table
function priority(entries) end

---Each entry in turn, until the force is spent.
---@param entries Entry[]
---@return table
function budget(entries) end

---One entry, by chance. Weights are probabilities.
---@param entries Entry[]
---@return table
function dither(entries) end

---@param x number
---@param y number
---@param z number?
---@return vector
function vec(x, y, z) end

---@param v vector
---@return number
function length(v) end

---@param a vector
---@param b vector
---@return number
function distance(a, b) end

---The unit vector along `v`, or zero for zero.
---@param v vector
---@return vector
function direction(v) end

---`v`, shortened to at most `limit`.
---@param v vector
---@param limit number
---@return vector
function truncate(v, limit) end

---@param a vector
---@param b vector
---@return number
function dot(a, b) end

---A quarter turn left.
---@param v vector
---@return vector
function perpendicular(v) end

---Turns `v` left about z.
---@param v vector
---@param angle number Radians.
---@return vector
function rotate(v, angle) end

---@generic T: number|vector
---@param a T
---@param b T
---@param t number
---@return T
function lerp(a, b, t) end

-- Luau's additions to Lua 5.1.

---@param value any
---@return string
function typeof(value) end

---@type table<string, any>
vector = {}

---@type table<string, function>
bit32 = {}

---@type table<string, any>
utf8 = {}

---@param value table|string
---@return integer
function rawlen(value) end

---@type fun(x: number, min: number, max: number): number
math.clamp = nil
---@type fun(x: number): number
math.sign = nil
---@type fun(x: number): integer
math.round = nil
---@type fun(x: number, y: number?, z: number?): number
math.noise = nil
---@type fun(list: table, value: any): integer?
table.find = nil
---@type fun(subject: table): table
table.clone = nil
---@type fun(text: string, separator: string?): string[]
string.split = nil
