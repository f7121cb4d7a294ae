// The shapes of what goes in and comes out. Each means what it does in Rust.

/** @import { AgentValue } from "./value.js" */

/**
 * @typedef {{ x: number, y: number, z: number }} Vec3 Metres, with z up.
 * @typedef {{ x: number, y: number, z?: number } | ArrayLike<number>} Vector
 * @typedef {null | number | boolean | string | { x: number, y: number, z?: number } | AgentValue | ValueList |
 *   ValueRecord} Value An object with only the numbers x, y and perhaps z is a vector.
 * @typedef {{ [index: number]: Value, length: number }} ValueList An array.
 * @typedef {{ [name: string]: Value }} ValueRecord
 * @typedef {number | bigint} Whole It comes out as a bigint only past 2^53.
 * @typedef {Record<string, string | Uint8Array | ArrayBuffer>} Files By path, such as `behaviours/deer.ron`.
 * @typedef {"BadArgument" | "Invalid" | "Files" | "NoSuchAgent" | "NoSuchBehaviour" | "NoSuchObstacle" |
 *   "NoSuchRegion" | "NoSuchLink" | "BadSave" | "Io" | "Busy" | "Panicked"} ErrorCode
 * @typedef {{ file: string, line: number, message: string, text: string, isWarning: boolean }} Diagnostic
 *   The line is 0 when the fault is the whole file's.
 */

/**
 * @typedef {"Plane" | "Volume"} Space
 * @typedef {"Spawn" | "Despawn" | "Become" | "Push"} Power
 * @typedef {{ min: Vector, max: Vector, edge?: "Solid" | "Wrap" }} Bounds
 * @typedef {{ columns: number, blocked: ArrayLike<number | boolean>, origin?: Vector, cell?: number }} GridMap
 * @typedef {{ vertices: Vector[], triangles: ArrayLike<number>, up?: "Y" | "Z" | "YLeftHanded" | "ZLeftHanded",
 *   scale?: number, climb?: number, slope?: number, headroom?: number, cell?: number, baked?: boolean }} Level
 *   There are three indices for each triangle.
 * @typedef {{ kind: "Circle", centre: Vector, radius: number } | { kind: "Wall", from: Vector, to: Vector } |
 *   { kind: "Polygon", points: Vector[] }} Obstacle
 * @typedef {{ low: number, high: number }} Heights
 * @typedef {{ letsThrough?: string[], heights?: Heights, blocks?: "Both" | "Walking" | "Sight" }} ObstacleOptions
 * @typedef {{ name: string, points: Vector[], cost?: number, speed?: number, heights?: Heights }} Region
 * @typedef {{ name: string, from: Vector, to: Vector, bothWays?: boolean, seconds?: number, only?: string[],
 *   places?: number, manual?: boolean, arc?: number }} Link
 * @typedef {{ points: Vector[], looped?: boolean, smooth?: boolean, radius?: number }} Path
 * @typedef {{ origin: Vector, cell: number, columns: number, vectors: Vector[] }} FlowField
 * @typedef {Partial<Record<"fuel" | "stepFuel" | "stepFuelPerAgent" | "callTime" | "scriptMemory" | "callDepth" |
 *   "events" | "messages" | "recordKeys" | "recordBytes" | "queuedEvents" | "scriptBytes" | "fileBytes" | "files" |
 *   "nesting" | "entries" | "agents" | "spawned" | "mapCells" | "levelTriangles" | "levelBytes" | "routeWork",
 *   number>>} Limits
 */

/**
 * @typedef {{ behaviour: string, position: Vector, velocity?: Vector, heading?: Vector, facing?: Vector,
 *   speedScale?: number, state?: string, target?: Vector | number | AgentValue | null,
 *   path?: string, team?: string,
 *   tags?: Record<string, boolean>, ownValues?: Record<string, Value>, memory?: Record<string, Value>,
 *   userData?: Whole }} Spawn
 * @typedef {{ id: number, position: Vec3, heading: Vec3, up: Vec3 }} Pose
 * @typedef {{ count: number, ids: Float64Array, positions: Float32Array, headings: Float32Array,
 *   ups: Float32Array }} Poses Each vector takes three places.
 * @typedef {{ pose: { id: number, position: Vec3, heading: Vec3, up: Vec3 }, velocity: Vec3, state: string | null,
 *   userData: Whole }} Summary
 * @typedef {{ maxSpeed: number, maxForce: number, mass: number, radius: number, responseTime: number,
 *   turnRate: number, avoidHorizon: number, drag: number, turningRadius: number, reverseSpeed: number,
 *   minSpeed: number, priority: number, solid: boolean }} Vehicle
 * @typedef {{ distance: number, point: Vec3, normal: Vec3 }} Hit
 * @typedef {{ corners: Vec3[], length: number, links: { corner: number, link: Whole }[] }} Route
 * @typedef {{ kind: "Idle" | "Pending" | "Following" | "Arrived" | "Unreachable", route: Route | null }} Order
 * @typedef {{ kind: "None" | "NoWay" | "WaitingForRoute" | "Queueing" | "Blocked" | "Obstacle",
 *   agent: number | null }} Obstruction
 * @typedef {{ step: number, agent: number | null, field: string, call: string | null, place: string | null,
 *   text: string }} Difference
 * @typedef {{ difference: Difference | null, notes: string[] }} Comparison
 */

/**
 * @typedef {{ kind: "Emitted", agent: number, name: string, value: Value } |
 *   { kind: "StateChanged", agent: number, from: string, to: string } |
 *   { kind: "Spawned", agent: number, behaviour: string, parent: number } |
 *   { kind: "Despawned" | "Stalled", agent: number } |
 *   { kind: "Unreachable", agent: number, goal: Vec3 } |
 *   { kind: "LinkEntered", agent: number, link: string, linkFrom: Vec3, linkTo: Vec3 } |
 *   { kind: "LinkLeft", agent: number, link: string } |
 *   { kind: "Reloaded" } |
 *   { kind: "ScriptError", agent: number, diagnostics: Diagnostic[] } |
 *   { kind: "CueFailed" | "RecordingFailed", diagnostics: Diagnostic[] } |
 *   { kind: "Printed", agent: number | null, text: string }} SimulationEvent
 * @typedef {{ label: string, depth: number, outcome: string, weight: number, urgency: number, desired: Vec3 | null,
 *   acceleration: Vec3, share: number }} EntryReport
 * @typedef {{ purpose: "Perception" | "Feeler" | "Route" | "Script", shape: "Line" | "Circle" | "Point", at: Vec3,
 *   to: Vec3, radius: number }} Drawing
 * @typedef {{ scores: { state: string, score: number | null, bonus: number }[], entries: EntryReport[],
 *   acceleration: Vec3, drawings: Drawing[] }} Explanation
 * @typedef {Record<"steps" | "agentSteps" | "queries" | "neighbours" | "corrections" | "stalls" | "routes" |
 *   "scriptErrors" | "restores" | "restoredNextId", number> &
 *   { nsPerStep: { median: number, slowest: number } } &
 *   Record<"passes" | "recipes", { name: string, seconds: number }[]>} Telemetry
 */

/**
 * @typedef {{ id: number | null, position: Vec3, velocity: Vec3, radius: number }} Other
 * @typedef {{ id: number, position: Vec3, velocity: Vec3, heading: Vec3, vehicle: Vehicle, dt: number,
 *   param(name: string): Value, memory(key: string): Value, target(): Other | null,
 *   neighbours(radius: number, tag?: string): Other[] }} Situation It lasts for one call.
 * @typedef {(situation: Situation) => { velocity: Vector, urgency?: number } | null | undefined} Recipe
 * @typedef {(...values: any[]) => Value | undefined} HostFunction
 */

export {};
