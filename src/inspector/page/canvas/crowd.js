// Draws the agents, with their targets, names and claims, and the legend.
import { colour, fill, make, part, swatch } from "../dom.js";
import { COVERED, FAR, SUSPENDED } from "../frame.js";
import { DOT, drawDots } from "./dots.js";
import { drawFigures } from "./figures.js";
import { ceiling } from "./level.js";

/** @import { Frame, Kind } from "../frame.js" */
/** @import { Placed } from "./figures.js" */
/** @import { Pen } from "./pen.js" */
/** @typedef {{ label: string, colour: string, kind: Kind, isHollow: boolean, opacity: number, members: number[] }} Group */

/** Past this many agents, each is a plain figure, or a dot if it is small. */
const DETAILED = 1500;
const MOST_IN_LEGEND = 24;

export class Crowd {
  /**
   * A state or a team keeps the colour that it was first given.
   * @type {Map<string, string>}
   */
  #colours = new Map();
  #colouring = "";
  /** How many were out of view when it was last drawn. */
  strays = 0;

  /**
   * @param {Kind} kind
   * @param {string | null} state
   * @param {string} colouring
   */
  #labelAndColour(kind, state, colouring) {
    if (colouring === "kind" || (colouring === "state" && !state)) return kind;
    const label = colouring === "team" ? kind.team : `${kind.behaviour}: ${state}`;
    const isFree = colouring === "team" && ![...this.#colours.values()].includes(kind.colour);
    if (!this.#colours.has(label)) this.#colours.set(label, isFree ? kind.colour : colour(this.#colours.size));
    return { label, colour: this.#colours.get(label) ?? "" };
  }

  /**
   * Groups the indices of the agents that are not above the chosen floor, by how they are drawn.
   * @param {Frame} frame
   * @param {string} colouring
   */
  #groups({ agents, catalogue, kinds, holdings, take, world }, colouring) {
    if (this.#colouring !== take + colouring) this.#colours.clear();
    this.#colouring = take + colouring;
    const [top, held] = [ceiling(world), new Set(holdings.map(([, subject]) => subject))];
    /** @type {Map<number, Group>} */
    const groups = new Map();
    for (let index = 0; index < agents.count; index++) {
      if (top < Infinity && agents.position(index)[2] >= top) continue;
      const [kind, flags] = [kinds[agents.kind(index)], agents.flags(index)];
      const role = colouring === "state" ? agents.role(index) : 0;
      const isHollow = kind.isSpot ? !held.has(agents.id(index)) : top === Infinity && (flags & COVERED) !== 0;
      const key = ((role * kinds.length + agents.kind(index)) * 4 + (flags & (FAR | SUSPENDED))) * 2 + Number(isHollow);
      if (!groups.has(key)) {
        const { label, colour } = this.#labelAndColour(kind, catalogue.roles[role][1], colouring);
        const opacity = flags & SUSPENDED ? 0.25 : flags & FAR ? 0.55 : 1;
        groups.set(key, { label, colour, kind, isHollow, opacity, members: [] });
      }
      groups.get(key)?.members.push(index);
    }
    // What stands still lies under what moves.
    return [...groups.values()].sort((a, b) => Number(a.kind.shape === "Dart") - Number(b.kind.shape === "Dart"));
  }

  /**
   * Returns each agent's colour, by index.
   * @param {Pen} pen
   * @param {Frame} frame
   * @param {string} colouring
   */
  draw(pen, frame, colouring) {
    const { agents } = frame;
    const groups = this.#groups(frame, colouring).map((it) => ({ ...it, ...sortBySight(pen, frame, it.members) }));
    /** @type {string[]} */
    const colours = new Array(agents.count);
    this.strays = groups.reduce((sum, { strays }) => sum + strays, 0);
    drawDots(pen.context, groups);
    for (const group of groups) {
      for (const index of group.members) colours[index] = group.colour;
      if (agents.count <= DETAILED) drawDetails(pen, frame, group);
      pen.begin(group.colour, 1.2, group.opacity);
      drawFigures(pen, agents, group.figures, group.kind.shape, group.isHollow ? "stroke" : "fill");
    }
    drawHoldings(pen, frame, colours);
    for (const { kind, colour, members, figures } of groups) {
      const isAlone = members.length === 1 && groups.filter((other) => other.kind === kind).length === 1;
      if (kind.name && isAlone && figures[0])
        pen.begin(colour).write(kind.name, agents.position(members[0]), figures[0].size + 12);
    }
    showLegend(groups);
    return colours;
  }
}

/** @param {Group[]} groups */
function showLegend(groups) {
  /** @type {Map<string, [colour: string, count: number]>} */
  const counts = new Map();
  for (const { label, colour, members } of groups)
    counts.set(label, [colour, (counts.get(label)?.[1] ?? 0) + members.length]);
  const legend = [...counts].sort(([a], [b]) => a.localeCompare(b)).slice(0, MOST_IN_LEGEND);
  fill(part("legend"), legend, () =>
    legend.map(([label, [colour, count]]) => make("li", {}, swatch(colour), `${label} ${count}`)),
  );
}

/**
 * Those that show as dots, those that show as figures, and how many are out of view.
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {number[]} members
 */
function sortBySight({ camera }, { agents }, members) {
  const least = agents.count > DETAILED ? DOT : 5;
  const sight = { dots: /** @type {Placed[]} */ ([]), figures: /** @type {Placed[]} */ ([]), strays: 0 };
  for (const index of members) {
    const [x, y] = camera.project(agents.position(index));
    const size = Math.max(least, agents.radius(index) * camera.scale);
    if (x < 0 || y < 0 || x > camera.width || y > camera.height) sight.strays++;
    if (x < -size || y < -size || x > camera.width + size || y > camera.height + size) continue;
    (size <= DOT ? sight.dots : sight.figures).push({ index, x, y, size });
  }
  return sight;
}

/**
 * Draws their targets, and their bodies or in a Volume their shadows.
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {Group} group
 */
function drawDetails(pen, { agents, world }, { members, colour }) {
  pen.begin(colour, 1.5, 0.55);
  for (const target of members.map((index) => agents.target(index))) {
    if (target) pen.cross(target, agents.count > 50 ? 2 : 5);
  }
  pen.stroke();
  pen.begin(colour, 1, 0.18);
  for (const index of members) {
    const [x, y, z] = agents.position(index);
    pen.circle([x, y, world.volume ? (world.bounds?.min[2] ?? 0) : z], agents.radius(index));
  }
  pen.fill();
}

/**
 * Joins each holder to what it holds a place on.
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {string[]} colours
 */
function drawHoldings(pen, { agents, holdings }, colours) {
  for (const ends of holdings) {
    const [holder, subject] = ends.map((id) => agents.indexOf(id));
    if (!colours[holder] || !colours[subject]) continue;
    pen
      .begin(colours[subject], 1, 0.5, [1, 4])
      .line([agents.position(holder), agents.position(subject)])
      .stroke();
  }
}
