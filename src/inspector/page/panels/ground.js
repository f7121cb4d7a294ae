// Adding, moving and removing obstacles and regions, while the Ground panel is open.

import { trace } from "../canvas/fixtures.js";
import { chosenFloor, isOnFloor } from "../canvas/level.js";
import { corners, distanceTo, pointsOf } from "../canvas/shapes.js";
import { find, part, say } from "../dom.js";
import { interest, send } from "../link.js";

/** @import { FixtureName, Frame, Heights, Point, Shape, World } from "../frame.js" */
/** @import { Pen } from "../canvas/pen.js" */
/** @typedef {{ to: (point: Point) => void, end: (hasMoved: boolean) => void }} Drag */
/** @typedef {{ fixture: FixtureName, shape: Shape, heights: Heights, words: string }} Fixture */

const tool = find("tool", HTMLSelectElement);
/** @type {FixtureName | null} */
let picked = null;
let pickedIn = "";
/**
 * What is being dragged out, and has yet to be added.
 * @type {Shape | null}
 */
let sketch = null;

/**
 * Those that are on top come last.
 * @param {World} world
 * @returns {Fixture[]}
 */
function fixtures({ regions, obstacles }) {
  return [
    ...regions.map((it) => ({
      ...it,
      shape: { Polygon: it },
      words: `The region ${it.name}: cost ${it.cost}, speed ${it.speed}.`,
    })),
    ...obstacles.map((it) => ({
      ...it,
      words:
        it.letsThrough.length > 0
          ? `A gate for ${it.letsThrough.join(", ")}.`
          : `A ${Object.keys(it.shape)[0].toLowerCase()}.`,
    })),
  ];
}

/** @param {number} metres */
const tidy = (metres) => Math.round(metres * 10) / 10;

/**
 * @param {Point} from
 * @param {Point} to
 * @returns {Shape}
 */
function shapeBetween(from, to) {
  if (tool.value === "wall") return { Wall: { from, to } };
  if (tool.value !== "circle") return { Polygon: { points: corners(from, to) } };
  return { Circle: { centre: from, radius: Math.max(0.1, tidy(Math.hypot(to[0] - from[0], to[1] - from[1]))) } };
}

/**
 * @param {World} world
 * @param {Point} start
 * @returns {Drag}
 */
function adding(world, start) {
  const rounded = (/** @type {Point} */ [x, y, z]) =>
    /** @type {Point} */ ([tidy(x), tidy(y), world.volume ? tidy(z) : 0]);
  const end = () => {
    const [name, cost, speed] = ["name", "cost", "speed"].map((it) => find(`region-${it}`, HTMLInputElement).value);
    const [shape, heights] = [sketch, chosenFloor(world)];
    if (shape && tool.value === "region")
      send({ do: "add_region", name, points: pointsOf(shape), cost, speed, heights });
    else if (shape) send({ do: "add_obstacle", shape, heights });
    sketch = null;
  };
  return { to: (point) => (sketch = shapeBetween(rounded(start), rounded(point))), end };
}

/**
 * What a press at `start` begins, unless it is no business of the ground's.
 * @param {World} world
 * @param {Point} start
 * @param {number} reach In metres.
 * @returns {Drag | null}
 */
export function pressGround(world, start, reach) {
  if (interest.panel !== "ground") return null;
  if (tool.value !== "move") return adding(world, start);
  const found = fixtures(world).findLast((it) => isOnFloor(world, it.heights) && distanceTo(it.shape, start) <= reach);
  picked = found?.fixture ?? null;
  if (!found) return null;
  const [x, y, z] = pointsOf(found.shape)[0];
  const to = (/** @type {Point} */ point) =>
    send({
      do: "place",
      fixture: found.fixture,
      at: [x + tidy(point[0] - start[0]), y + tidy(point[1] - start[1]), z],
    });
  return { to, end: () => {} };
}

export function removePicked() {
  if (picked) send({ do: "clear", fixture: picked });
}

/**
 * @param {Pen} pen
 * @param {Frame} frame
 */
export function showGround(pen, { world, take }) {
  // A scene that has been opened again numbers its obstacles afresh.
  if (take !== pickedIn) [picked, pickedIn] = [null, take];
  if (interest.panel !== "ground") return;
  const found =
    picked && fixtures(world).find(({ fixture }) => fixture.kind === picked?.kind && fixture.id === picked.id);
  picked = found?.fixture ?? null;
  part("region-fields").hidden = tool.value !== "region";
  find("clear", HTMLButtonElement).disabled = !found;
  const floor = chosenFloor(world) ? " What you add stands on this floor only." : "";
  say(
    part("picked"),
    (found?.words ?? "Click an obstacle or a region. Changes outlast a rewind or a restart.") + floor,
  );
  for (const shape of [found?.shape, sketch]) if (shape) trace(pen.begin("#f2b85c", 2), shape).stroke();
}
