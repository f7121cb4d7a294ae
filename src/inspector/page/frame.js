// What the simulation sends: the types of its JSON, and the rows of numbers that follow it.

/**
 * @typedef {[number, number, number]} Point
 * @typedef {{ label: string, site: string, depth: number, outcome: string, weight: number, urgency: number,
 *   share: number, desired: Point | null, acceleration: Point, hindrance: string | null }} Entry
 * @typedef {{ purpose: string, at: Point, to?: Point, radius?: number }} Drawing
 * @typedef {{ id: number, label: string }} Somebody
 * @typedef {{ name: string, on: string, isHeld: boolean, places: number, taken: number, holders: Somebody[] }} Claim
 * @typedef {{ name: string, subBrain: string | null, depth: number,
 *   isActive: boolean, isScored: boolean, score: number | null, bonus: number,
 *   endsIn: number | null, coolsFor: number | null, isAwaited: boolean, claims: Claim[], isWatched: boolean }} State
 * @typedef {[key: string, text: string, isPlain: boolean][]} Keys
 * @typedef {{ id: number, label: string, behaviour: string, state: string | null, position: Point, velocity: Point,
 *   acceleration: Point, maxAcceleration: number, radius: number, stalledFor: number, region: string | null,
 *   isSuspended: boolean, turnInterval: number | null, order: string | null, obstruction: string | null,
 *   code: string, files: string[], sights: [Point[], isClear: boolean][], viewers: Point[],
 *   tiers: { beyond: number, every: number | null }[],
 *   link: string | null, target: Point | null, quarry: Somebody | null, route: Point[] | null, entries: Entry[],
 *   drawings: Drawing[], states: State[], memory: Keys, team: string, teamRecord: Keys, ownValues: Keys,
 *   transitions: [step: number, from: string, to: string][] }} Selection
 * @typedef {{ Circle?: { centre: Point, radius: number }, Wall?: { from: Point, to: Point },
 *   Polygon?: { points: Point[] } }} Shape
 * @typedef {{ kind: string, id: string }} FixtureName
 * @typedef {[low: number, high: number] | null} Heights
 * @typedef {{ fixture: FixtureName, shape: Shape, letsThrough: string[], blocks: string, heights: Heights }} Obstacle
 * @typedef {{ fixture: FixtureName, name: string, points: Point[], cost: string, speed: string,
 *   heights: Heights }} Region
 * @typedef {{ faces: Point[][], rim: Point[][], floors: number[], headroom: number,
 *   pieces: number[][][] }} Level
 * @typedef {{ version: string, volume: boolean, bounds: { min: Point, max: Point } | null, obstacles: Obstacle[],
 *   regions: Region[], links: { name: string, ends: Point[], bothWays: boolean }[], level: Level | null,
 *   map: { extent: number[][], runs: number[][][] } | null, paths: { points: Point[], radius: number }[],
 *   fields: { origin: Point, cell: number, columns: number, vectors: Point[] }[] }} World
 * @typedef {{ path: string, field: string, key: string, kind: string, text: string, min: number | null,
 *   max: number | null, doc: string }} Slider
 * @typedef {{ edition: string, behaviours: string[], tuned: { name: string, file: string, sliders: Slider[] } | null,
 *   roles: [string, string | null][] }} Catalogue
 * @typedef {{ changes: { path: string, value: string, was: string }[], groundChanges: number,
 *   held: { path: string, value: string }[], dropped: string[], caution: string | null }} Tuning
 * @typedef {{ number: number, step: number | null, kind: string, agent: number | null, text: string }} Line
 * @typedef {{ measures: [string, number | null][], end: number, isOver: boolean,
 *   expectations: { text: string, standing: string, why: string | null, figure: number | null }[] }} Verdicts
 * @typedef {{ steps: number, ms: number, queries: number, neighbours: number, corrections: number, stalls: number,
 *   recipes: [string, number][] }} Totals
 * @typedef {{ file: string, line: number | null, message: string, isWarning: boolean }} Mark
 * @typedef {{ files: string[], file: string, text: string | null, version: string, isForecast: boolean,
 *   lines: Record<number, [step: number, times: number, values: string] | undefined> }} Source
 * @typedef {"Dart" | "Dot" | "Box"} Figure
 * @typedef {{ label: string, behaviour: string, team: string, name: string | null, colour: string, shape: Figure,
 *   isSpot: boolean }} Kind
 * @typedef {{ version: string, steps: number[], populations: Record<string, (number | null)[]>,
 *   measures: Record<string, (number | null)[]> }} Plots
 * @typedef {{ step: number, dt: number, count: number, paused: boolean, halt: string | null, speed: number,
 *   take: string, scene: string | null, scenes: string[], summary: string | null, history: [number, number] | null,
 *   errors: string[], stale: boolean, notices: { text: string, failed: boolean }[], unsaved: string[],
 *   tuning: Tuning, muted: string[], solo: string | null, watches: [number, string][], selected: Selection | null,
 *   newest: Line | null, warnings: string[], log: Line[] | null, verdicts: Verdicts | null,
 *   compiled: [string, string | null][] | null, totals: Totals, world: World, catalogue: Catalogue, agents: Agents,
 *   trails: ArrayBuffer, marks: Mark[], remarks: string[], source: Source | null,
 *   ticks: Line[] | null, plots: Plots, kinds: Kind[], holdings: [holder: number, subject: number][], faults: Mark[],
 *   undo: string | null, redo: string | null, question: string | null, isStandIn: boolean,
 *   breaks: [id: number, file: string, line: number][] }} Frame
 */

const ROW = 14;
/** These are an agent's flags. The last says that a floor is above it. */
export const [FAR, SUSPENDED, COVERED] = [1, 2, 4];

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
  kind(index) {
    return this.whole[index * ROW + 12];
  }

  /** @param {number} index */
  flags(index) {
    return this.whole[index * ROW + 13];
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

/**
 * @param {ArrayBuffer} bytes
 * @param {Frame | null} last It has whatever is not sent again.
 * @returns {Frame}
 */
export function readFrame(bytes, last) {
  const rows = 4 + new DataView(bytes).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(bytes.slice(4, rows)));
  const trails = rows + frame.count * ROW * 4;
  frame.world ??= last?.world;
  frame.plots ??= last?.plots;
  frame.catalogue ??= last?.catalogue;
  return Object.assign(frame, { agents: new Agents(bytes.slice(rows, trails)), trails: bytes.slice(trails) });
}
