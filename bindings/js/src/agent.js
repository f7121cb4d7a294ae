/** @import { Handle } from "./handle.js" */
/** @import { Hit, Obstruction, Order, Pose, Route, Value, Vec3, Vector, Vehicle, Whole } from "./types.js" */
/** @import { AgentValue } from "./value.js" */

/** An agent. Its fields are as they were when it was asked for, and its methods ask afresh. */
export class Agent {
  #handle;

  /**
   * @internal
   * @param {Handle} handle
   * @param {number} id
   */
  constructor(handle, id) {
    const facts = handle.call("agent", id);
    this.#handle = handle;
    /** @type {number} */
    this.id = facts.id;
    /** @type {string} */
    this.behaviour = facts.behaviour;
    /** Its brain's innermost state, if it has a script. @type {string | null} */
    this.state = facts.state;
    /** @type {string} */
    this.team = facts.team;
    /** @type {string | null} */
    this.region = facts.region;
    /** The link that is carrying it. @type {string | null} */
    this.link = facts.link;
    /** @type {Vec3} */
    this.position = facts.position;
    /** @type {Vec3} */
    this.velocity = facts.velocity;
    /** @type {Vec3} */
    this.heading = facts.heading;
    /** Where to draw it. @type {Pose} */
    this.pose = facts.pose;
    /** @type {Vehicle} */
    this.vehicle = facts.vehicle;
    /** @type {Vec3 | AgentValue | null} */
    this.target = facts.target;
    /** @type {Whole} */
    this.userData = facts.userData;
    /** @type {number} */
    this.speedScale = facts.speedScale;
    /** Seconds. @type {number} */
    this.stalledFor = facts.stalledFor;
    /** What it wants after avoidance and before its limit on force. @type {Vec3} */
    this.desiredVelocity = facts.desiredVelocity;
    /** The seconds between its turns, which are 0 near a viewer. @type {number} */
    this.turnInterval = facts.turnInterval;
    /** @type {boolean} */
    this.isSuspended = facts.isSuspended;
  }

  /**
   * Whether it is in `state`, at any level.
   * @param {string} state
   * @returns {boolean}
   */
  isIn(state) {
    return this.#handle.call("agent_is_in", this.id, state);
  }

  /**
   * @param {string} tag
   * @returns {boolean}
   */
  hasTag(tag) {
    return this.#handle.call("agent_has_tag", this.id, tag);
  }

  /**
   * @param {string} key
   * @returns {Value}
   */
  memory(key) {
    return this.#handle.call("agent_memory", this.id, key);
  }

  /** @returns {Record<string, Value>} */
  memories() {
    return this.#handle.call("agent_memories", this.id);
  }

  /**
   * What has become of its target.
   * @returns {Order}
   */
  order() {
    return this.#handle.call("agent_order", this.id);
  }

  /**
   * What keeps it from its target.
   * @returns {Obstruction}
   */
  obstruction() {
    return this.#handle.call("agent_obstruction", this.id);
  }

  /**
   * From where it stands, with its own gates.
   * @param {Vector} to
   * @param {number} [padding]
   * @returns {Hit | null}
   */
  cast(to, padding = 0) {
    return this.#handle.call("agent_cast", this.id, to, padding);
  }

  /**
   * @param {Vector} point
   * @returns {boolean}
   */
  isFree(point) {
    return this.#handle.call("agent_is_free", this.id, point);
  }

  /**
   * It is given no order.
   * @param {Vector} goal
   * @returns {Route | null}
   */
  findRoute(goal) {
    return this.#handle.call("agent_find_route", this.id, goal);
  }
}
