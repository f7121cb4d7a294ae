// Geometry, seen from above.

/** @import { Point, Shape } from "../frame.js" */

/**
 * @param {Point} min
 * @param {Point} max
 * @returns {Point[]}
 */
export function corners(min, max, z = min[2]) {
  return [
    [min[0], min[1], z],
    [max[0], min[1], z],
    [max[0], max[1], z],
    [min[0], max[1], z],
  ];
}

/** @param {Point[]} points */
export const closed = (points) => [...points, points[0]];

/**
 * In the order of a file's fields.
 * @param {Shape} shape
 * @returns {Point[]}
 */
export function pointsOf({ Circle, Wall, Polygon }) {
  return Circle ? [Circle.centre] : Wall ? [Wall.from, Wall.to] : (Polygon?.points ?? []);
}

/**
 * @param {Point[]} outline
 * @param {Point} point
 */
export function contains(outline, [x, y]) {
  const crossings = outline.filter((from, index) => {
    const to = outline[(index + 1) % outline.length];
    return from[1] > y !== to[1] > y && x < from[0] + ((to[0] - from[0]) * (y - from[1])) / (to[1] - from[1]);
  });
  return crossings.length % 2 === 1;
}

/**
 * Metres from `point` to the shape. It is 0 or less inside.
 * @param {Shape} shape
 * @param {Point} point
 */
export function distanceTo(shape, point) {
  const points = pointsOf(shape);
  const toSide = (/** @type {Point} */ from, /** @type {number} */ index) => {
    const to = points[(index + 1) % points.length];
    const [[x, y], [sideX, sideY]] = [point, to].map((end) => [end[0] - from[0], end[1] - from[1]]);
    const share = Math.max(0, Math.min(1, (x * sideX + y * sideY) / (sideX ** 2 + sideY ** 2) || 0));
    return Math.hypot(x - share * sideX, y - share * sideY);
  };
  const nearest = points.map(toSide).reduce((least, distance) => Math.min(least, distance), Infinity);
  return contains(points, point) ? 0 : nearest - (shape.Circle?.radius ?? 0);
}
