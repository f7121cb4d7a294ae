import { Agent } from "./agent.js";
import { bakedLevels } from "./baked_level.js";
import { Builder } from "./builder.js";
import { MoonsteerError, mustBe } from "./error.js";
import { listFiles } from "./files.js";
import { Handle } from "./handle.js";
import { readPoses } from "./poses.js";
import { NO_AGENT } from "./reading.js";
import { AgentValue, Fields } from "./value.js";
import { vector } from "./writing.js";

/** @import { BakedLevel } from "./baked_level.js" */
/** @import { Explanation, Files, FlowField, Hit, Level, Link, Obstacle, ObstacleOptions, Path } from "./types.js" */
/** @import { Poses, Region, Route, SimulationEvent, Space, Spawn, Telemetry } from "./types.js" */
/** @import { Summary, Value, Vec3, Vector, Whole } from "./types.js" */

/** @param {Whole} hash */
const inHex = (hash) => hash.toString(16).padStart(16, "0");

/** @param {unknown} target */
function aimAt(target) {
  if (target instanceof AgentValue) return target;
  return typeof target === "number" ? new AgentValue(target) : vector(target, "target");
}

/** @type {WeakMap<Snapshot, Handle>} */
const snapshots = new WeakMap();

/** The whole state, in memory. */
export class Snapshot {
  /**
   * @internal
   * @param {Handle} handle
   */
  constructor(handle) {
    snapshots.set(this, handle);
    /** The steps that had been taken. @type {number} */
    this.steps = handle.call("snapshot_steps");
  }

  /** Gives its memory back now, and not when it is garbage. */
  free() {
    snapshots.get(this)?.free();
  }
}

/** A world of agents. Each method does what the Rust one of its name does, and throws a `MoonsteerError`. */
export class Simulation {
  #handle;

  /**
   * @internal
   * @param {Handle} handle
   */
  constructor(handle) {
    this.#handle = handle;
  }

  /** Starts from the built-in pack, an unbounded plane and 60 steps a second. */
  static builder() {
    return new Builder((handle) => new Simulation(handle));
  }

  /**
   * Plays a scene as `moonsteer run` does, with every power. `files` are a pack called `pack`, and also hold any
   * map or level that the scene names.
   * @param {string} scene
   * @param {Files} [files]
   */
  static async fromScene(scene, files = {}) {
    const builder = Simulation.builder().packFromMemory("pack", files);
    builder.sceneFromMemory("scene.ron", { ...files, "scene.ron": scene });
    return builder.allow("Spawn").allow("Despawn").allow("Become").allow("Push").build();
  }

  /** Gives its memory back now, and not when it is garbage. */
  free() {
    this.#handle.free();
  }

  /** Takes one fixed step. */
  step() {
    this.#handle.call("step");
  }

  /**
   * Takes as many fixed steps as a frame covers, and returns how many.
   * @param {number} frameSeconds
   * @returns {number}
   */
  advance(frameSeconds) {
    return this.#handle.call("advance", frameSeconds);
  }

  /** @returns {number} */
  dt() {
    return this.#handle.call("dt");
  }

  /** @returns {number} */
  steps() {
    return this.#handle.call("steps");
  }

  /** @returns {number} */
  time() {
    return this.#handle.call("time");
  }

  /**
   * What has happened since this was last called.
   * @returns {SimulationEvent[]}
   */
  drainEvents() {
    return this.#handle.call("drain_events");
  }

  /** @returns {Telemetry} */
  telemetry() {
    return this.#handle.call("telemetry");
  }

  /** @returns {string[]} */
  behaviours() {
    return this.#handle.call("behaviours");
  }

  /**
   * @param {string} behaviour
   * @param {Vector} position
   * @returns {number}
   */
  spawn(behaviour, position) {
    return this.#handle.call("spawn", behaviour, position);
  }

  /**
   * @param {Spawn} spawn
   * @returns {number}
   */
  spawnWith(spawn) {
    const { tags, ownValues, memory, target } = spawn;
    const records = { tags: new Fields(tags), ownValues: new Fields(ownValues), memory: new Fields(memory) };
    const aim = (target ?? null) === null ? null : aimAt(target);
    return this.#handle.call("spawn_with", { ...spawn, ...records, target: aim });
  }

  /** @param {number} id */
  despawn(id) {
    this.#handle.call("despawn", id);
  }

  /** @param {number} id */
  agent(id) {
    return new Agent(this.#handle, id);
  }

  /**
   * Their ids, in spawn order.
   * @returns {number[]}
   */
  agents() {
    return this.#handle.call("agents");
  }

  /** @returns {number} */
  agentCount() {
    return this.#handle.call("agent_count");
  }

  /**
   * Those that the scene calls `name`.
   * @param {string} name
   * @returns {number[]}
   */
  agentsNamed(name) {
    return this.#handle.call("agents_named", name);
  }

  /**
   * Where to draw every agent, in spawn order. The arrays are yours, and can be sent to another thread.
   * @returns {Poses}
   */
  poses() {
    return this.#handle.library.callAndRead("poses", [this.#handle.pointer], readPoses);
  }

  /**
   * Each agent's pose, velocity, state and user data, in spawn order.
   * @returns {Summary[]}
   */
  summaries() {
    return this.#handle.call("summaries");
  }

  /**
   * A point, or the id of another agent.
   * @param {number} id
   * @param {Vector | number | AgentValue} target
   */
  setTarget(id, target) {
    const aim = aimAt(target);
    if (aim instanceof AgentValue) this.#handle.call("set_target_agent", id, aim.id);
    else this.#handle.call("set_target", id, aim);
  }

  /** @param {number} id */
  clearTarget(id) {
    this.#handle.call("clear_target", id);
  }

  /**
   * @param {number} id
   * @param {string | null} name
   */
  setPath(id, name) {
    this.#handle.call("set_path", id, name);
  }

  /**
   * @param {number} id
   * @param {string} behaviour
   */
  setBehaviour(id, behaviour) {
    this.#handle.call("set_behaviour", id, behaviour);
  }

  /**
   * @param {number} id
   * @param {string} state
   */
  setState(id, state) {
    this.#handle.call("set_state", id, state);
  }

  /**
   * @param {number} id
   * @param {Vector | null} direction
   */
  setFacing(id, direction) {
    this.#handle.call("set_facing", id, direction);
  }

  /**
   * @param {number} id
   * @param {Vector} direction
   */
  setHeading(id, direction) {
    this.#handle.call("set_heading", id, direction);
  }

  /**
   * @param {number} id
   * @param {string} tag
   * @param {boolean} isOn
   */
  setTag(id, tag, isOn) {
    this.#handle.call("set_tag", id, tag, isOn);
  }

  /**
   * @param {number} id
   * @param {string | null} team
   */
  setTeam(id, team) {
    this.#handle.call("set_team", id, team);
  }

  /**
   * @param {number} id
   * @param {string} key
   * @param {Value} value
   */
  setOwnValue(id, key, value) {
    this.#handle.call("set_own_value", id, key, value);
  }

  /**
   * @param {number} id
   * @param {number | null} seconds
   */
  setSteerInterval(id, seconds) {
    this.#handle.call("set_steer_interval", id, seconds);
  }

  /**
   * @param {number} id
   * @param {Whole} userData
   */
  setUserData(id, userData) {
    this.#handle.call("set_user_data", id, userData);
  }

  /**
   * @param {number} id
   * @param {string} key
   * @param {Value} value
   */
  setMemory(id, key, value) {
    this.#handle.call("set_memory", id, key, value);
  }

  /**
   * @param {number} id
   * @param {string} name
   * @param {Value} [value]
   */
  send(id, name, value) {
    this.#handle.call("send", id, name, value);
  }

  /**
   * @param {number} id
   * @param {Vector} position
   * @param {Vector} velocity
   */
  setMotion(id, position, velocity) {
    this.#handle.call("set_motion", id, position, velocity);
  }

  /**
   * @param {number} id
   * @param {Vector} offset
   */
  nudge(id, offset) {
    this.#handle.call("nudge", id, offset);
  }

  /**
   * Puts it at the end of the link that it is on.
   * @param {number} id
   */
  finishLink(id) {
    this.#handle.call("finish_link", id);
  }

  /**
   * @param {number} id
   * @param {number} scale
   */
  setSpeedScale(id, scale) {
    this.#handle.call("set_speed_scale", id, scale);
  }

  /**
   * @param {number} id
   * @param {Vector} impulse
   */
  push(id, impulse) {
    this.#handle.call("push", id, impulse);
  }

  /**
   * @param {Vector} from
   * @param {Vector} to
   * @param {number} [padding]
   * @returns {Hit | null}
   */
  cast(from, to, padding = 0) {
    return this.#handle.call("cast", from, to, padding);
  }

  /**
   * @param {Vector} point
   * @param {number} radius
   * @returns {boolean}
   */
  isFree(point, radius) {
    return this.#handle.call("is_free", point, radius);
  }

  /**
   * Whether nothing blocks sight between two points. Give the heights of the eyes.
   * @param {Vector} from
   * @param {Vector} to
   * @returns {boolean}
   */
  sees(from, to) {
    return this.#handle.call("sees", from, to);
  }

  /**
   * @param {Vector} point
   * @param {number} radius
   * @returns {Vec3 | null}
   */
  nearestFree(point, radius) {
    return this.#handle.call("nearest_free", point, radius);
  }

  /**
   * @param {Vector} from
   * @param {Vector} to
   * @param {number} radius
   * @returns {Route | null}
   */
  findRoute(from, to, radius) {
    return this.#handle.call("find_route", from, to, radius);
  }

  /**
   * Nearest first.
   * @param {Vector} point
   * @param {number} radius
   * @returns {number[]}
   */
  agentsNear(point, radius) {
    return this.#handle.call("agents_near", point, radius);
  }

  /**
   * Nearest first.
   * @param {Vector} point
   * @param {number} radius
   * @param {string} tag
   * @returns {number[]}
   */
  agentsNearWithTag(point, radius, tag) {
    return this.#handle.call("agents_near_with_tag", point, radius, tag);
  }

  /**
   * Its name.
   * @param {Vector} point
   * @returns {string | null}
   */
  regionAt(point) {
    return this.#handle.call("region_at", point);
  }

  /**
   * @param {string} name
   * @param {Vector} point
   * @returns {Vec3 | null}
   */
  fieldAt(name, point) {
    return this.#handle.call("field_at", name, point);
  }

  /**
   * @param {Obstacle} obstacle
   * @param {ObstacleOptions} [options]
   * @returns {Whole}
   */
  addObstacle(obstacle, options) {
    return this.#handle.call("add_obstacle", obstacle, options);
  }

  /**
   * @param {number} key
   * @param {Obstacle} obstacle
   * @param {ObstacleOptions} [options]
   * @returns {Whole}
   */
  putObstacle(key, obstacle, options) {
    return this.#handle.call("put_obstacle", key, obstacle, options);
  }

  /**
   * @param {Whole} id
   * @param {Obstacle} to
   */
  moveObstacle(id, to) {
    this.#handle.call("move_obstacle", id, to);
  }

  /** @param {Whole} id */
  removeObstacle(id) {
    this.#handle.call("remove_obstacle", id);
  }

  /**
   * @param {Whole} id
   * @returns {Obstacle}
   */
  obstacle(id) {
    return this.#handle.call("obstacle", id);
  }

  /** @returns {Whole[]} */
  obstacles() {
    return this.#handle.call("obstacles");
  }

  /**
   * @param {string} name
   * @returns {Whole}
   */
  obstacleNamed(name) {
    return this.#handle.call("obstacle_named", name);
  }

  /**
   * @param {Region} region
   * @returns {Whole}
   */
  addRegion(region) {
    return this.#handle.call("add_region", region);
  }

  /** @param {Whole} id */
  removeRegion(id) {
    this.#handle.call("remove_region", id);
  }

  /** @returns {{ id: Whole, name: string }[]} */
  regions() {
    return this.#handle.call("regions");
  }

  /**
   * @param {Link} link
   * @returns {Whole}
   */
  addLink(link) {
    return this.#handle.call("add_link", link);
  }

  /** @param {Whole} id */
  removeLink(id) {
    this.#handle.call("remove_link", id);
  }

  /** @returns {{ id: Whole, name: string }[]} */
  links() {
    return this.#handle.call("links");
  }

  /** @returns {boolean} */
  hasLevel() {
    return this.#handle.call("has_level");
  }

  /** @param {Level | null} level */
  setLevel(level) {
    this.#handle.call("set_level", level);
  }

  /**
   * @param {number} key
   * @param {BakedLevel} piece
   */
  putLevelPiece(key, piece) {
    const handle = bakedLevels.get(piece);
    if (!handle) throw mustBe("piece", "a `BakedLevel`");
    if (handle.library !== this.#handle.library) throw new MoonsteerError("Panicked", "it was lost in a crash");
    this.#handle.call("put_level_piece", key, handle.pointer);
  }

  /** @param {number} key */
  removeLevelPiece(key) {
    this.#handle.call("remove_level_piece", key);
  }

  /** The keys of the pieces that are in. @returns {number[]} */
  levelPieces() {
    return [...this.#handle.call("level_pieces")];
  }

  /**
   * @param {number} column
   * @param {number} row
   * @param {boolean} isBlocked
   */
  setCell(column, row, isBlocked) {
    this.#handle.call("set_cell", column, row, isBlocked);
  }

  /**
   * @param {number} column
   * @param {number} row
   * @param {number} columns
   * @param {number} rows
   * @param {boolean} isBlocked
   */
  setCells(column, row, columns, rows, isBlocked) {
    this.#handle.call("set_cells", column, row, columns, rows, isBlocked);
  }

  /** @returns {{ columns: number, rows: number }} */
  mapSize() {
    return this.#handle.call("map_size");
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {boolean}
   */
  mapIsBlocked(column, row) {
    return this.#handle.call("map_is_blocked", column, row);
  }

  /**
   * @param {Vector} point
   * @returns {{ column: number, row: number } | null}
   */
  mapCellAt(point) {
    return this.#handle.call("map_cell_at", point);
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {Vec3}
   */
  mapMiddleOf(column, row) {
    return this.#handle.call("map_middle_of", column, row);
  }

  /** @returns {Space} */
  space() {
    return this.#handle.call("space");
  }

  /**
   * @param {string} name
   * @param {Path} path
   */
  addPath(name, path) {
    this.#handle.call("add_path", name, path);
  }

  /** @param {string} name */
  removePath(name) {
    this.#handle.call("remove_path", name);
  }

  /**
   * @param {string} name
   * @param {FlowField} field
   */
  addField(name, field) {
    this.#handle.call("add_field", name, field);
  }

  /** @param {string} name */
  removeField(name) {
    this.#handle.call("remove_field", name);
  }

  /**
   * @param {string} key
   * @param {Value} value
   */
  setVar(key, value) {
    this.#handle.call("set_var", key, value);
  }

  /**
   * @param {string} key
   * @returns {Value}
   */
  var(key) {
    return this.#handle.call("var", key);
  }

  /**
   * @param {string} team
   * @param {string} key
   * @returns {Value}
   */
  teamValue(team, key) {
    return this.#handle.call("team_value", team, key);
  }

  /**
   * Replaces the pack of that name, or adds one. On an error the old files stay in use.
   * @param {string} name
   * @param {Files} files
   */
  setPack(name, files) {
    this.#handle.call("set_pack", name, listFiles(files));
  }

  /**
   * Lays one value, written in RON, over every pack.
   * @param {string} path
   * @param {string | number | boolean} value
   */
  set(path, value) {
    this.#handle.call("set", path, String(value));
  }

  /** To compare mods before a lockstep game. */
  packHash() {
    return inHex(this.#handle.call("pack_hash"));
  }

  /** A fingerprint of the whole state, as `moonsteer run --json` prints it. */
  hash() {
    return inHex(this.#handle.call("hash"));
  }

  /** @returns {Uint8Array} */
  save() {
    return this.#handle.call("save");
  }

  /** @param {Uint8Array | ArrayBuffer} save */
  load(save) {
    this.#handle.call("load", save);
  }

  /** Records the game from now on, for `takeRecorded`. */
  record() {
    this.#handle.call("record");
  }

  /**
   * The bytes that have been recorded since this was last called. Joined in order, they are the file.
   * @returns {Uint8Array}
   */
  takeRecorded() {
    return this.#handle.call("take_recorded");
  }

  /**
   * Ends the recording, and returns the last of its bytes. They are all of it, if none have been taken.
   * @returns {Uint8Array}
   */
  stopRecording() {
    this.#handle.call("stop_recording");
    return this.takeRecorded();
  }

  /** @returns {boolean} */
  isRecording() {
    return this.#handle.call("is_recording");
  }

  /** What a save holds, far more quickly. */
  snapshot() {
    return new Snapshot(new Handle(this.#handle.library, this.#handle.call("snapshot"), "snapshot_free"));
  }

  /** @param {Snapshot} snapshot */
  restore(snapshot) {
    const handle = snapshots.get(snapshot);
    if (!handle) throw mustBe("snapshot", "one that `snapshot` made");
    if (handle.library !== this.#handle.library) throw new MoonsteerError("Panicked", "it was lost in a crash");
    this.#handle.call("restore", handle.pointer);
  }

  /**
   * Chooses the one agent whose steps are explained.
   * @param {number | null} id
   */
  explain(id) {
    this.#handle.call("explain", id ?? NO_AGENT);
  }

  /** @returns {number | null} */
  explainedAgent() {
    return this.#handle.call("explained_agent");
  }

  /** @returns {Explanation | null} */
  explanation() {
    return this.#handle.call("explanation");
  }
}
