// Draws what may come and go: regions, obstacles, gates and links. The colours are those of `--picture`.
import { COLOURS } from "../dom.js";
import { ceiling, isOnFloor } from "./level.js";
import { closed, contains, pointsOf } from "./shapes.js";

/** @import { Obstacle, Point, Region, Shape, World } from "../frame.js" */
/** @import { Pen } from "./pen.js" */

export const SOLID = "#3d4559";
/** An upper floor is nearly as pale as `SOLID`. */
const ON_LEVEL = "#66718c";
export const GUIDE = "#7f8ba6";
const [FORBIDDEN, COSTLY, LINK, GATE, CHEAP] = [2, 3, 4, 6, 7].map((index) => COLOURS[index]);
/** With more than this many of a kind, they go unnamed. */
const MOST_LABELS = 40;

/**
 * Adds its outline to the path that has been begun.
 * @param {Pen} pen
 * @param {Shape} shape
 */
export function trace(pen, shape) {
  if (shape.Circle) return pen.circle(shape.Circle.centre, shape.Circle.radius, 0.5);
  return pen.line(shape.Wall ? pointsOf(shape) : closed(pointsOf(shape)));
}

/**
 * @param {Point[]} points
 * @returns {Point}
 */
function middle(points) {
  const mean = (/** @type {number} */ axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return [mean(0), mean(1), mean(2)];
}

/**
 * @param {Point} point
 * @param {number} z
 * @returns {Point}
 */
const raised = ([x, y], z) => [x, y, z];

/**
 * @param {Pen} pen
 * @param {Region} region
 * @param {boolean} isNamed
 */
function drawRegion(pen, { name, points, cost }, isNamed) {
  const colour = cost === "inf" ? FORBIDDEN : Number(cost) === 1 ? GUIDE : Number(cost) < 1 ? CHEAP : COSTLY;
  pen.begin(colour, 1, 0.14).line(closed(points)).fill();
  pen.begin(colour, 1, 0.45).line(closed(points)).stroke();
  const inside = [points, points.slice(0, 3), points.slice(0, 2)].map(middle);
  if (isNamed) pen.begin(colour, 1, 0.8).write(name, inside.find((point) => contains(points, point)) ?? inside[2]);
}

/**
 * @param {Pen} pen
 * @param {Obstacle} obstacle
 * @param {World} world
 */
function drawObstacle(pen, { shape, letsThrough, blocks, heights }, { volume, bounds, level }) {
  const isGate = letsThrough.length > 0;
  const isPassable = isGate || blocks === "Sight";
  const drawEnd = (/** @type {Shape} */ end) => {
    if (!end.Wall) trace(pen.begin(isPassable ? GATE : level ? ON_LEVEL : SOLID, 1, isPassable ? 0.4 : 1), end).fill();
    const edge = isPassable ? GATE : end.Wall || level ? GUIDE : "#566079";
    trace(pen.begin(edge, end.Wall ? 3 : 1, 1, isPassable ? [6, 7] : []), end).stroke();
  };
  if (volume && !shape.Circle) {
    const sky = bounds && bounds.max[2] > bounds.min[2] ? bounds.max[2] : 10;
    const [low, high] = [heights?.[0] ?? 0, heights?.[1] ?? sky];
    const outline = shape.Wall ? pointsOf(shape) : closed(pointsOf(shape));
    for (const [index, to] of outline.slice(1).entries()) {
      const from = outline[index];
      pen
        .begin(SOLID, 1, 0.4)
        .line([raised(from, low), raised(to, low), raised(to, high), raised(from, high)])
        .fill();
    }
    // One that has a top is shown by that. An endless one would hide the world, and is shown by its foot.
    const points = pointsOf(shape).map((point) => raised(point, heights?.[1] ?? low));
    drawEnd(shape.Wall ? { Wall: { from: points[0], to: points[1] } } : { Polygon: { points } });
  } else drawEnd(shape);
  if (blocks !== "Both") pen.begin(GUIDE).write(`blocks ${blocks.toLowerCase()}`, middle(pointsOf(shape)), 10);
  if (isGate) pen.begin(GATE).write(`gate: ${letsThrough.join(", ")}`, middle(pointsOf(shape)), -10);
}

/**
 * @param {Pen} pen
 * @param {World} world
 */
export function drawFixtures(pen, world) {
  const { regions, obstacles, links } = world;
  for (const region of regions)
    if (isOnFloor(world, region.heights)) drawRegion(pen, region, regions.length <= MOST_LABELS);
  for (const obstacle of obstacles) if (isOnFloor(world, obstacle.heights)) drawObstacle(pen, obstacle, world);
  for (const { name, ends, bothWays } of links.filter((link) => link.ends.some((end) => end[2] < ceiling(world)))) {
    pen.begin(LINK, 2, 1, [4, 5]).line(ends).stroke();
    // An end is filled if a body can set off from it.
    pen.begin(LINK).circle(ends[0], 0, 5).circle(ends[1], 0, 5).stroke();
    pen
      .begin(LINK)
      .circle(ends[0], 0, 5)
      .circle(ends[bothWays ? 1 : 0], 0, 5)
      .fill();
    if (links.length <= MOST_LABELS) pen.write(name, middle(ends), -12);
  }
}
