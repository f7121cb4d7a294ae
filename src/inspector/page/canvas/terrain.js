// Draws everything that is not an agent.
import { along } from "./camera.js";
import { drawFixtures, GUIDE, SOLID } from "./fixtures.js";
import { drawLevel } from "./level.js";
import { closed, corners, pointsOf } from "./shapes.js";

/** @import { Point, World } from "../frame.js" */
/** @import { Pen } from "./pen.js" */

/**
 * @param {Point} min
 * @param {Point} max
 */
const ring = (min, max, z = min[2]) => closed(corners(min, max, z));

/** @param {number[][]} corners The least and the greatest, seen from above. */
function flatRing([min, max]) {
  return ring([min[0], min[1], 0], [max[0], max[1], 0]);
}

/**
 * The outlines that limit the world: a floor, and in a Volume a ceiling.
 * @param {World} world
 */
function rims({ bounds, map, volume }) {
  const rings = map ? [flatRing(map.extent)] : [];
  if (bounds) rings.push(ring(bounds.min, bounds.max));
  if (bounds && volume) rings.push(ring(bounds.min, bounds.max, bounds.max[2]));
  return rings;
}

/**
 * @param {World["fields"][0]} field
 * @param {number} index
 */
function cellMiddle({ origin, cell, columns }, index) {
  return along(origin, [(index % columns) + 0.5, Math.floor(index / columns) + 0.5, 0], cell);
}

/**
 * Points that a view of the whole world must hold.
 * @param {World} world
 * @returns {Point[]}
 */
export function landmarks(world) {
  const shapes = world.obstacles.flatMap(({ shape }) => {
    const { Circle } = shape;
    return Circle
      ? [-Circle.radius, Circle.radius].map((reach) => along(Circle.centre, [1, 1, 0], reach))
      : pointsOf(shape);
  });
  const outlines = [...world.paths, ...world.regions].flatMap(({ points }) => points);
  const fields = world.fields.flatMap((field) => [field.origin, cellMiddle(field, field.vectors.length - 1)]);
  return [...rims(world).flat(), ...shapes, ...fields, ...outlines, ...(world.level?.rim.flat() ?? [])];
}

/**
 * Lines a round number of metres apart, so that motion shows while following.
 * @param {Pen} pen
 */
function drawGrid(pen) {
  const { centre, scale, width, height } = pen.camera;
  const spacing = 10 ** Math.ceil(Math.log10(24 / scale));
  const reach = Math.ceil(Math.max(width, height) / scale / 2 / spacing + 1) * spacing;
  const [x, y] = centre.map((at) => Math.round(at / spacing) * spacing);
  pen.begin(GUIDE, 1, 0.07);
  for (let at = -reach; at <= reach; at += spacing) {
    pen
      .line([
        [x + at, y - reach, 0],
        [x + at, y + reach, 0],
      ])
      .line([
        [x - reach, y + at, 0],
        [x + reach, y + at, 0],
      ]);
  }
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {World} world
 */
export function drawTerrain(pen, world) {
  const { bounds, volume } = world;
  if (!(volume && bounds)) drawGrid(pen);
  if (volume && bounds) {
    pen.begin(GUIDE, 1, 0.06).line(ring(bounds.min, bounds.max)).fill();
    pen.begin(SOLID);
    for (const corner of ring(bounds.min, bounds.max)) pen.line([corner, [corner[0], corner[1], bounds.max[2]]]);
    pen.stroke();
  }
  if (world.level) drawLevel(pen, world, world.level);
  const pieces = world.level?.pieces ?? [];
  for (const piece of pieces.length > 1 ? pieces : []) pen.begin(GUIDE, 1, 0.6, [8, 6]).line(flatRing(piece)).stroke();
  for (const rim of rims(world)) pen.begin(SOLID).line(rim).stroke();
  pen.begin(SOLID);
  for (const run of world.map?.runs ?? []) pen.line(flatRing(run));
  pen.fill();

  for (const { points, radius } of world.paths) {
    pen
      .begin(GUIDE, Math.min(2 * radius * pen.camera.scale, 4000), 0.09)
      .line(points)
      .stroke();
    pen.begin(GUIDE, 1, 0.6).line(points).stroke();
  }
  pen.begin(GUIDE, 1.5, 0.5);
  for (const field of world.fields) {
    field.vectors.forEach((vector, index) => {
      const [middle, half] = [cellMiddle(field, index), field.cell / 5 / Math.max(1, Math.hypot(...vector))];
      pen.arrow(along(middle, vector, -half), along(middle, vector, half));
    });
  }
  pen.stroke();
  drawFixtures(pen, world);
}
