// The shapes that agents are drawn as.

/** @import { Agents, Figure } from "../frame.js" */
/** @import { Pen } from "./pen.js" */
/** @typedef {{ index: number, x: number, y: number, size: number }} Placed An agent on the canvas, in CSS pixels. */

/** These corners are in radii: so far ahead, and so far to the side. */
const OUTLINES = {
  Dart: [1, 0, -0.75, 0.65, -0.35, 0, -0.75, -0.65],
  Box: [0.75, 0.75, -0.75, 0.75, -0.75, -0.75, 0.75, -0.75],
};
/** A browser fills many small paths faster than one huge one. */
const TO_A_PATH = 64;

/**
 * It uses the colour that has been begun.
 * @param {Pen} pen
 * @param {Agents} agents
 * @param {Placed[]} all
 * @param {Figure} figure
 * @param {"fill" | "stroke"} ink
 */
export function drawFigures({ context, camera }, agents, all, figure, ink) {
  for (const [drawn, { index, x, y, size }] of all.entries()) {
    if (drawn % TO_A_PATH === TO_A_PATH - 1) {
      context[ink]();
      context.beginPath();
    }
    if (figure === "Dot") {
      const radius = Math.min(2e4, Math.max(agents.radius(index) * camera.scale, 0.55 * size));
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 2 * Math.PI);
      continue;
    }
    const [flat, outline] = [camera.flatten(agents.heading(index)), OUTLINES[figure]];
    const stretch = size / Math.max(0.3, Math.hypot(flat[0], flat[1]));
    const [aheadX, aheadY] = [flat[0] * stretch, flat[1] * stretch];
    for (let at = 0; at < outline.length; at += 2) {
      const [ahead, aside] = [outline[at], outline[at + 1]];
      context[at ? "lineTo" : "moveTo"](x + ahead * aheadX - aside * aheadY, y + ahead * aheadY + aside * aheadX);
    }
    if (ink === "stroke") context.closePath();
  }
  context[ink]();
}
