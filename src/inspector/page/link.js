// Talks to the simulation: each request carries commands, and is answered with one frame.

/**
 * @typedef {[number, number, number]} Point
 * @typedef {{ do: string, [key: string]: unknown }} Command
 * @typedef {{ label: string, site: string, depth: number, outcome: string, weight: number, urgency: number,
 *   share: number, desired: Point | null, acceleration: Point, hindrance: string | null }} Entry
 * @typedef {{ purpose: string, at: Point, to?: Point, radius?: number }} Drawing
 * @typedef {{ id: number, name: string | null, behaviour: string, state: string | null, position: Point,
 *   velocity: Point, acceleration: Point, maxAcceleration: number, responseTime: number, radius: number,
 *   stalledFor: number, target: Point | null, route: Point[] | null, entries: Entry[], drawings: Drawing[],
 *   memory: [string, string][], transitions: [number, string, string][] }} Selection
 * @typedef {{ Circle?: { centre: Point, radius: number }, Wall?: { from: Point, to: Point },
 *   Polygon?: { points: Point[] } }} Obstacle
 * @typedef {{ version: string, volume: boolean, bounds: { min: Point, max: Point } | null, obstacles: Obstacle[],
 *   map: { extent: number[][], runs: number[][][] } | null, paths: { points: Point[], radius: number }[],
 *   fields: { origin: Point, cell: number, columns: number, vectors: Point[] }[] }} World
 * @typedef {{ path: string, field: string, key: string, value: number | boolean | string | Point | null,
 *   min: number | null, max: number | null, doc: string }} Slider
 * @typedef {{ edition: string, behaviours: { name: string, file: string, sliders: Slider[] }[],
 *   roles: [string, string | null][] }} Catalogue
 * @typedef {{ steps: number, ms: number, queries: number, neighbours: number, corrections: number, stalls: number,
 *   recipes: [string, number][] }} Totals
 * @typedef {{ step: number, dt: number, paused: boolean, speed: number, take: string, scene: string | null,
 *   scenes: string[], summary: string | null, history: [number, number] | null, errors: string[], stale: boolean,
 *   notices: { text: string, failed: boolean }[], unsaved: string[], muted: string[], selected: Selection | null,
 *   totals: Totals, world: World, catalogue: Catalogue, agents: Agents }} Frame
 */

const ROW = 12;

/** A row of numbers for each agent, in order of id. */
export class Agents {
  /** @param {ArrayBuffer} rows */
  constructor(rows) {
    this.whole = new Uint32Array(rows);
    this.real = new Float32Array(rows);
    this.count = this.whole.length / ROW;
  }

  /** @param {number} index */
  id(index) {
    return this.whole[index * ROW];
  }

  /** @param {number} index */
  role(index) {
    return this.whole[index * ROW + 1];
  }

  /** @param {number} index */
  radius(index) {
    return this.real[index * ROW + 8];
  }

  /** @param {number} index */
  position(index) {
    return this.#point(index * ROW + 2);
  }

  /** @param {number} index */
  heading(index) {
    return this.#point(index * ROW + 5);
  }

  /** @param {number} index */
  target(index) {
    return Number.isNaN(this.real[index * ROW + 9]) ? null : this.#point(index * ROW + 9);
  }

  /** @param {number | undefined} id */
  indexOf(id) {
    for (let index = 0; index < this.count; index++) if (this.id(index) === id) return index;
    return -1;
  }

  /**
   * @param {number} at
   * @returns {Point}
   */
  #point(at) {
    return [this.real[at], this.real[at + 1], this.real[at + 2]];
  }
}

/** @type {Command[]} */
let waiting = [];

/** Of each of these, only the latest matters. */
const CONTINUOUS = ["set", "move", "aim", "rewind"];

/** @param {Command} command */
export function send(command) {
  const replaces = (/** @type {Command} */ earlier) =>
    CONTINUOUS.includes(command.do) && ["do", "id", "path"].every((key) => earlier[key] === command[key]);
  waiting = [...waiting.filter((earlier) => !replaces(earlier)), command];
}

/**
 * @param {Frame | null} last
 * @returns {Promise<Frame>}
 */
export async function fetchFrame(last) {
  const body = JSON.stringify({
    commands: waiting.splice(0),
    world: last?.world.version,
    edition: last?.catalogue.edition,
  });
  const response = await fetch("api", { method: "POST", headers: { "content-type": "application/json" }, body });
  if (!response.ok) throw new Error(response.statusText);
  const bytes = await response.arrayBuffer();
  const end = 4 + new DataView(bytes).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(bytes.slice(4, end)));
  frame.world ??= last?.world;
  frame.catalogue ??= last?.catalogue;
  frame.agents = new Agents(bytes.slice(end));
  return frame;
}
