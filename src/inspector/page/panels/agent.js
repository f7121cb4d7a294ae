// The panel that says why the selected agent moved.

import { fill, part, say } from "../dom.js";
import { linkTo, showBrain } from "./brain.js";
import { showMemory } from "./memory.js";
import { showStack } from "./stack.js";

/** @import { Frame, Point } from "../frame.js" */

/** @param {Frame} frame */
export function showAgent(frame) {
  const { selected: agent, world } = frame;
  part("nobody").hidden = agent !== null;
  part("somebody").hidden = agent === null;
  if (!agent) return;
  if (part("agent-name").textContent !== agent.label) part("somebody").scrollTop = 0;
  const axes = world.volume || world.level ? 3 : 2;
  const place = (/** @type {Point} */ point) =>
    `(${point
      .slice(0, axes)
      .map((at) => at.toFixed(1))
      .join(", ")})`;
  say(part("agent-name"), agent.label);
  say(part("agent-state"), agent.state ?? "no script");
  const motion = [
    `${Math.hypot(...agent.velocity).toFixed(2)} m/s at ${place(agent.position)}`,
    agent.region !== null && `in ${agent.region}`,
    agent.link !== null && `on the link ${agent.link}`,
    agent.isSuspended && "suspended",
    agent.turnInterval !== null && `a turn every ${agent.turnInterval.toFixed(2)} s`,
    agent.stalledFor > 0 && `stalled for ${agent.stalledFor.toFixed(1)} s`,
  ];
  say(part("agent-motion"), motion.filter(Boolean).join(", "));
  const { quarry, target } = agent;
  const point = target ? `Target: ${place(target)}` : "No target";
  fill(part("agent-target"), quarry ?? point, () =>
    quarry ? [new Text("Target: "), linkTo(quarry)] : [new Text(point)],
  );
  const order = [agent.order && `Order: ${agent.order}`, agent.obstruction];
  say(part("agent-order"), order.filter(Boolean).join("; "));
  showBrain(agent, frame);
  showStack(agent, frame);
  showMemory(agent);
}
