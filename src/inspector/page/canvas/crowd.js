// Draws the agents, their targets and the legend.
import { colour, fill, make, part, swatch } from "../dom.js";
import { DOT, drawDots } from "./dots.js";
import { ceiling } from "./level.js";

/** @import { Frame } from "../frame.js" */
/** @import { Pen } from "./pen.js" */
/** @typedef {{ index: number, x: number, y: number, size: number }} Spot An agent on the canvas, in CSS pixels. */

/** Past this many agents, each is a plain dart, or a dot if it is small. */
const DETAILED = 1500;

export class Crowd {
  /**
   * A name keeps the colour that it was first given.
   * @type {Map<string, string>}
   */
  #colours = new Map();
  #colouring = "";
  /** How many were out of view when it was last drawn. */
  strays = 0;

  /**
   * The indices of the agents that are not above the chosen floor, by the name that colours them.
   * @param {Frame} frame
   * @param {string} colouring
   */
  #groups({ agents, catalogue, take, world }, colouring) {
    const top = ceiling(world);
    if (this.#colouring !== take + colouring) this.#colours.clear();
    this.#colouring = take + colouring;
    const names = catalogue.roles.map(([behaviour, state]) =>
      colouring === "state" && state ? `${behaviour}: ${state}` : behaviour,
    );
    /** @type {Map<string, number[]>} */
    const groups = new Map([...this.#colours.keys()].map((name) => [name, []]));
    for (let index = 0; index < agents.count; index++) {
      if (top < Infinity && agents.position(index)[2] >= top) continue;
      const name = names[agents.role(index)];
      if (!groups.has(name)) {
        groups.set(name, []);
        this.#colours.set(name, colour(this.#colours.size));
      }
      groups.get(name)?.push(index);
    }
    return [...groups].map(([name, members]) => ({ name, members, colour: this.#colours.get(name) ?? "" }));
  }

  /**
   * Returns each agent's colour, by index.
   * @param {Pen} pen
   * @param {Frame} frame
   * @param {string} colouring
   */
  draw(pen, frame, colouring) {
    const { agents, world } = frame;
    const groups = this.#groups(frame, colouring).filter((group) => group.members.length > 0);
    /** @type {string[]} */
    const colours = new Array(agents.count);
    const sights = groups.map((group) => ({ ...group, ...sortBySight(pen, frame, group.members) }));
    this.strays = sights.reduce((sum, { strays }) => sum + strays, 0);
    drawDots(pen.context, sights);
    for (const { members, darts, colour } of sights) {
      for (const index of members) colours[index] = colour;
      if (agents.count <= DETAILED) {
        pen.begin(colour, 1.5, 0.55);
        for (const target of members.map((index) => agents.target(index)))
          if (target) pen.cross(target, agents.count > 50 ? 2 : 5);
        pen.stroke();
        pen.begin(colour, 1, 0.18);
        for (const index of members) {
          const [x, y, z] = agents.position(index);
          pen.circle([x, y, world.volume ? (world.bounds?.min[2] ?? 0) : z], agents.radius(index));
        }
        pen.fill();
      }
      drawDarts(pen, frame, darts, colour);
    }
    const legend = groups.slice(0, 24).map(({ name, members, colour }) => [`${name} ${members.length}`, colour]);
    fill(part("legend"), legend, () => legend.map(([text, colour]) => make("li", {}, swatch(colour), text)));
    return colours;
  }
}

/**
 * Those that show as dots, those that show as darts, and how many are out of view.
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {number[]} members
 */
function sortBySight({ camera }, { agents }, members) {
  const least = agents.count > DETAILED ? DOT : 5;
  const sight = { dots: /** @type {Spot[]} */ ([]), darts: /** @type {Spot[]} */ ([]), strays: 0 };
  for (const index of members) {
    const [x, y] = camera.project(agents.position(index));
    const size = Math.max(least, agents.radius(index) * camera.scale);
    if (x < 0 || y < 0 || x > camera.width || y > camera.height) sight.strays++;
    if (x < -size || y < -size || x > camera.width + size || y > camera.height + size) continue;
    (size <= DOT ? sight.dots : sight.darts).push({ index, x, y, size });
  }
  return sight;
}

/**
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {Spot[]} darts
 * @param {string} colour
 */
function drawDarts(pen, { agents }, darts, colour) {
  const { context, camera } = pen;
  pen.begin(colour);
  for (const [drawn, { index, x, y, size }] of darts.entries()) {
    // A browser fills many small paths faster than one huge one.
    if (drawn % 64 === 63) {
      context.fill();
      context.beginPath();
    }
    const flat = camera.flatten(agents.heading(index));
    const stretch = size / Math.max(0.3, Math.hypot(flat[0], flat[1]));
    const [aheadX, aheadY] = [flat[0] * stretch, flat[1] * stretch];
    context.moveTo(x + aheadX, y + aheadY);
    context.lineTo(x - 0.75 * aheadX - 0.65 * aheadY, y - 0.75 * aheadY + 0.65 * aheadX);
    context.lineTo(x - 0.35 * aheadX, y - 0.35 * aheadY);
    context.lineTo(x - 0.75 * aheadX + 0.65 * aheadY, y - 0.75 * aheadY - 0.65 * aheadX);
  }
  pen.fill();
}
