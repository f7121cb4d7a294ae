// What a press on the canvas takes hold of.

import { send } from "../link.js";
import { pressGround } from "../panels/ground.js";
import { ceiling, onGround } from "./level.js";

/** @import { Camera } from "./camera.js" */
/** @import { Frame, Point } from "../frame.js" */
/** @typedef {[number, number]} Pixel */
/** @typedef {{ to: (pixel: Pixel) => void, end: (hasMoved: boolean) => void }} Grip */

/** Pixels within which a press finds something. */
const REACH = 12;
/** A press within this many pixels of a cross takes that, even if an agent stands on it. */
const CROSS = 6;

/**
 * The indices of the agents whose `place` is the nearest to `pixel`, and how many pixels off that is.
 * @param {Camera} camera
 * @param {Frame} frame
 * @param {Pixel} pixel
 * @param {(index: number) => [Point | null, number]} place And its radius.
 */
function nearest(camera, { agents, world }, [x, y], place) {
  const top = ceiling(world);
  let [gap, found] = [REACH, /** @type {number[]} */ ([])];
  for (let index = 0; index < agents.count; index++) {
    const [point, radius] = place(index);
    const [atX, atY] = point && point[2] < top ? camera.project(point) : [NaN, NaN];
    const off = Math.hypot(atX - x, atY - y) - radius * camera.scale;
    if (off < gap) [gap, found] = [off, []];
    if (off === gap) found.push(index);
  }
  return { gap, found };
}

/**
 * With nothing there, it takes hold of the view.
 * @param {Camera} camera
 * @param {Frame} frame
 * @param {Pixel} pixel
 * @param {{ shiftKey: boolean, altKey: boolean }} keys
 * @returns {Grip}
 */
export function grip(camera, frame, pixel, { shiftKey, altKey }) {
  const { agents, world } = frame;
  const onFloor = (/** @type {Pixel} */ at) => camera.atHeight(at, world.bounds?.min[2] ?? 0);
  const ground = pressGround(world, onFloor(pixel), REACH / 2 / camera.scale);
  if (ground) return { to: (at) => ground.to(onFloor(at)), end: ground.end };

  const body = nearest(camera, frame, pixel, (index) => [agents.position(index), agents.radius(index)]);
  const cross = nearest(camera, frame, pixel, (index) => [agents.target(index), 0]);
  const id = body.found.length > 0 ? agents.id(body.found[0]) : null;
  const select = (/** @type {boolean} */ hasMoved) => hasMoved || send({ do: "select", id });
  const under = (/** @type {Pixel} */ at, /** @type {Point | null} */ near) =>
    onGround(world, camera.unproject(...at, near ?? undefined));
  const isOnCross = cross.gap <= CROSS || (body.gap > 3 && cross.gap < body.gap);
  if (cross.found.length > 0 && (shiftKey || id === null || (isOnCross && !altKey))) {
    const aim = (/** @type {Pixel} */ at) => {
      for (const index of cross.found) send({ do: "aim", id: agents.id(index), at: under(at, agents.target(index)) });
    };
    return { to: aim, end: select };
  }
  let last = pixel;
  if (id === null) {
    const pan = (/** @type {Pixel} */ at) => {
      camera.pan(at[0] - last[0], at[1] - last[1]);
      last = at;
    };
    return { to: pan, end: select };
  }
  const move = (/** @type {boolean} */ holds) =>
    send({ do: "move", id, to: under(last, agents.position(body.found[0])), holds });
  const hold = (/** @type {Pixel} */ at) => {
    last = at;
    move(true);
  };
  return { to: hold, end: (hasMoved) => (hasMoved ? move(false) : select(false)) };
}
