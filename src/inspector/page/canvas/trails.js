// Where agents have been, and where they went before a rewind.

/** @import { Frame } from "../frame.js" */
/** @import { Pen } from "./pen.js" */

const [GHOST, FULL] = [1, 2];

/**
 * Each line is an agent's id, a style, a count of points, and those. It returns whether any is a ghost.
 * @param {Pen} pen
 * @param {Frame} frame
 * @param {(string | undefined)[]} colours By index. An agent that is not shown has none.
 */
export function drawTrails(pen, { trails, agents, world }, colours) {
  const [whole, real] = [new Uint32Array(trails), new Float32Array(trails)];
  const { min, max } = world.bounds ?? { min: [0, 0], max: [Infinity, Infinity] };
  // A longer stride than this has wrapped round the world.
  const leap = Math.min(max[0] - min[0], max[1] - min[1]) / 2;
  let hasGhosts = false;
  for (let start = 0; start < whole.length; start += 3 + 3 * whole[start + 2]) {
    const [isGhost, isFull] = [GHOST, FULL].map((style) => (whole[start + 1] & style) !== 0);
    const colour = isGhost ? "#e3e7ef" : colours[agents.indexOf(whole[start])];
    hasGhosts ||= isGhost;
    if (!colour) continue;
    pen.begin(colour, 1.2, isFull ? 0.5 : isGhost ? 0.22 : 0.25, isGhost ? [2, 5] : []);
    for (let at = start + 3; at < start + 3 + 3 * whole[start + 2]; at += 3) {
      const isJoined = at > start + 3 && Math.hypot(real[at] - real[at - 3], real[at + 1] - real[at - 2]) < leap;
      pen.context[isJoined ? "lineTo" : "moveTo"](...pen.camera.project([real[at], real[at + 1], real[at + 2]]));
    }
    pen.stroke();
  }
  return hasGhosts;
}
