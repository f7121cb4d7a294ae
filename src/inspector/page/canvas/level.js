// A level's ground, and the choice of floor. All that is above the chosen floor is cut away.
import { fill, find, part } from "../dom.js";
import { contains } from "./shapes.js";

/** @import { Heights, Level, Point, World } from "../frame.js" */
/** @import { Pen } from "./pen.js" */

const picker = find("floor", HTMLSelectElement);
const mesh = find("mesh", HTMLInputElement);
const SHADES = 12;

/** @param {World} world */
export function offerFloors({ level }) {
  const floors = level?.floors ?? [];
  picker.hidden = floors.length < 2;
  part("mesh-choice").hidden = !level;
  fill(picker, floors, () => [
    new Option("All floors", ""),
    ...floors.map((height, index) => new Option(`Floor ${index + 1}, at ${height} m`, String(height))),
  ]);
}

/** Whatever changes how the level is drawn. */
export const levelChoices = () => [picker.value, mesh.checked];

/**
 * The heights that belong to the chosen floor.
 * @param {World} world
 * @returns {Heights}
 */
export function chosenFloor({ level }) {
  if (!level || picker.value === "") return null;
  const height = Number(picker.value);
  return [height - 0.5, height + Math.max(0.5, level.headroom / 2)];
}

/**
 * Whether something that stands at these heights is on the chosen floor.
 * @param {World} world
 * @param {Heights} heights
 */
export function isOnFloor(world, heights) {
  const floor = chosenFloor(world);
  return !floor || !heights || (heights[0] < floor[1] && heights[1] > floor[0]);
}

/**
 * Nothing above this height is shown.
 * @param {World} world
 */
export function ceiling(world) {
  return world.level && chosenFloor(world) ? Number(picker.value) + world.level.headroom : Infinity;
}

/** @param {Point[]} points */
const heightOf = (points) => points.reduce((sum, point) => sum + point[2], 0) / points.length;

/**
 * `point` on the highest ground that shows there.
 * @param {World} world
 * @param {Point} point
 * @returns {Point}
 */
export function onGround(world, point) {
  const top = ceiling(world);
  const face = world.level?.faces.findLast((face) => heightOf(face) < top && contains(face, point));
  return face ? [point[0], point[1], heightOf(face)] : point;
}

/**
 * Higher ground is paler.
 * @param {Pen} pen
 * @param {World} world
 * @param {Level} level
 */
export function drawLevel(pen, world, { faces, rim }) {
  const [top, low, high] = [ceiling(world), heightOf(faces[0] ?? []), heightOf(faces.at(-1) ?? [])];
  /** @type {{ faces: Point[][], rim: Point[][] }[]} */
  const layers = Array.from({ length: SHADES }, () => ({ faces: [], rim: [] }));
  const layerOf = (/** @type {Point[]} */ points) =>
    layers[
      Math.max(0, Math.min(SHADES - 1, Math.floor((SHADES * (heightOf(points) - low)) / Math.max(high - low, 1))))
    ];
  for (const face of faces) if (heightOf(face) < top) layerOf(face).faces.push(face);
  for (const side of rim) if (heightOf(side) < top) layerOf(side).rim.push(side);
  layers.forEach((layer, index) => {
    const shade = `hsl(224 18% ${14 + (16 * index) / SHADES}%)`;
    pen.begin(shade, 1);
    for (const face of layer.faces) pen.line([...face, face[0]]);
    pen.fill();
    pen.context.strokeStyle = mesh.checked ? "#5b6680" : shade;
    pen.stroke();
    pen.begin("#7f8ba6", 1.5);
    for (const side of layer.rim) pen.line(side);
    pen.stroke();
  });
}
