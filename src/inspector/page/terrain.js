// Draws everything that is not an agent.
import { along } from "./camera.js";

/** @import { Point, World } from "./link.js" */
/** @import { Pen } from "./pen.js" */

const SOLID = "#3d4559";
const GUIDE = "#7f8ba6";

/**
 * @param {Point} min
 * @param {Point} max
 * @returns {Point[]}
 */
function ring(min, max, z = min[2]) {
  return [
    [min[0], min[1], z],
    [max[0], min[1], z],
    [max[0], max[1], z],
    [min[0], max[1], z],
    [min[0], min[1], z],
  ];
}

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
  const shapes = world.obstacles.flatMap(({ Circle, Wall, Polygon }) => {
    if (Circle) return [-Circle.radius, Circle.radius].map((reach) => along(Circle.centre, [1, 1, 0], reach));
    return Wall ? [Wall.from, Wall.to] : (Polygon?.points ?? []);
  });
  const fields = world.fields.flatMap((field) => [field.origin, cellMiddle(field, field.vectors.length - 1)]);
  return [...rims(world).flat(), ...shapes, ...fields, ...world.paths.flatMap((path) => path.points)];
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

  const top = bounds && bounds.max[2] > bounds.min[2] ? bounds.max[2] : 10;
  for (const { Circle, Wall, Polygon } of world.obstacles) {
    const outline = Wall ? [Wall.from, Wall.to] : Polygon ? [...Polygon.points, Polygon.points[0]] : [];
    if (Circle) pen.begin(SOLID).circle(Circle.centre, Circle.radius, 0.5).fill();
    if (Polygon) pen.begin(SOLID).line(outline).fill();
    if (!Circle)
      pen
        .begin(Wall ? GUIDE : SOLID, Wall ? 3 : 1.5)
        .line(outline)
        .stroke();
    for (const [index, to] of volume ? outline.slice(1).entries() : []) {
      const from = outline[index];
      pen
        .begin(SOLID, 1, 0.4)
        .line([from, to, [to[0], to[1], top], [from[0], from[1], top]])
        .fill();
    }
  }
}
