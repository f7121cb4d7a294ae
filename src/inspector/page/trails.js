// Where agents have been, and where they went before a rewind.

/** @import { Frame, Point } from "./link.js" */
/** @import { Pen } from "./pen.js" */
/** @typedef {{ step: number, places: Map<number, Point> }} Moment */

const MOST_AGENTS = 300;
const KEPT_SECONDS = 35;
const INTERVAL = 0.08;

export class Trails {
  /** @type {Moment[]} */
  #past = [];
  /**
   * The future that was rewound.
   * @type {Moment[]}
   */
  #ghosts = [];
  #take = "";
  #isScrubbing = false;

  get hasGhosts() {
    return this.#ghosts.length > 0;
  }

  /** @param {Frame} frame */
  record({ take, step, dt, agents, selected, paused }) {
    if (take !== this.#take) [this.#past, this.#ghosts, this.#take, this.#isScrubbing] = [[], [], take, false];
    this.#isScrubbing &&= paused;
    const last = this.#past.at(-1)?.step ?? -Infinity;
    if (step < last || this.#isScrubbing) {
      const all = this.#isScrubbing ? [...this.#past, ...this.#ghosts] : this.#past;
      this.#past = all.filter((moment) => moment.step <= step);
      this.#ghosts = all.filter((moment) => moment.step > step);
      this.#isScrubbing = paused;
    } else if ((step - last) * dt >= INTERVAL) {
      const stride = Math.ceil(agents.count / MOST_AGENTS);
      /** @type {Map<number, Point>} */
      const places = new Map();
      for (let index = 0; index < agents.count; index++) {
        const id = agents.id(index);
        if (id % stride === 0 || id === selected?.id) places.set(id, agents.position(index));
      }
      const isRecent = (/** @type {Moment | undefined} */ moment) => moment && (step - moment.step) * dt < KEPT_SECONDS;
      this.#past = [...this.#past.filter(isRecent), { step, places }];
      if (!isRecent(this.#ghosts.at(-1))) this.#ghosts = [];
    }
  }

  /**
   * @param {Pen} pen
   * @param {Frame} frame
   * @param {string[]} colours By index.
   */
  draw(pen, { agents, step, dt, selected, world }, colours) {
    const { min, max } = world.bounds ?? { min: [0, 0], max: [Infinity, Infinity] };
    const leap = Math.min(max[0] - min[0], max[1] - min[1]) / 2;
    const trace = (/** @type {Moment[]} */ moments, /** @type {number} */ id, /** @type {Point[]} */ now) => {
      /** @type {Point | undefined} */
      let last;
      for (const place of [...moments.map((moment) => moment.places.get(id)), ...now]) {
        const isJoined = last && place && Math.hypot(place[0] - last[0], place[1] - last[1]) < leap;
        if (place) pen.context[isJoined ? "lineTo" : "moveTo"](...pen.camera.project(place));
        last = place;
      }
      pen.stroke();
    };
    const since = (/** @type {number} */ seconds) =>
      this.#past.filter((moment) => (step - moment.step) * dt <= seconds);
    const isFew = agents.count <= 12;
    const ghosts = this.#ghosts.filter((_, index) => isFew || index % Math.ceil(this.#ghosts.length / 60) === 0);
    for (const id of ghosts[0]?.places.keys() ?? []) {
      const isChosen = isFew || id === selected?.id;
      pen.begin("#e3e7ef", 1.2, isChosen ? 0.55 : 0.13, isChosen ? [2, 5] : []);
      trace(isChosen ? this.#ghosts : ghosts, id, []);
    }
    const [short, long] = [since(0.9), since(this.hasGhosts ? KEPT_SECONDS : 10)];
    for (let index = 0; index < agents.count; index++) {
      const id = agents.id(index);
      const isChosen = isFew || id === selected?.id;
      if (!isChosen && agents.count > MOST_AGENTS) continue;
      pen.begin(colours[index], 1.2, isChosen ? 0.5 : 0.25);
      trace(isChosen ? long : short, id, [agents.position(index)]);
    }
  }
}
