// What the selected agent senses and wants, drawn over the world.

import { colour, make, part, swatch } from "../dom.js";
import { along } from "./camera.js";

/** @import { Selection } from "../frame.js" */
/** @import { Pen } from "./pen.js" */

const OVERLAYS = {
  velocity: { label: "Velocity", colour: "#ffffff" },
  desired: { label: "Desired velocity", colour: "#4fe08a" },
  forces: { label: "Each entry's force", colour: `conic-gradient(${[1, 2, 3, 4].map(colour).join()})` },
  acceleration: { label: "Final acceleration", colour: "#ff4d6d" },
  perception: { label: "Perception radii", colour: "#6d8cff" },
  feelers: { label: "Feelers", colour: "#ffe14d" },
  sight: { label: "Lines of sight", colour: "#b6f06c" },
  tiers: { label: "Tiers of detail", colour: "#9aa4b8" },
  braking: { label: "Braking circle", colour: "#ff9447" },
  route: { label: "Route and target", colour: "#2fe0e0" },
  script: { label: "Scripts' drawing", colour: "#e070ff" },
};

const toggles = new Map(
  Object.keys(OVERLAYS).map((name) => [name, make("input", { type: "checkbox", checked: true })]),
);
part("overlays").append(
  ...Object.entries(OVERLAYS).map(([name, { label, colour }]) =>
    make("label", {}, toggles.get(name) ?? "", swatch(colour), label),
  ),
);

/**
 * Entries that are not stacks each get a colour.
 * @param {Selection} agent
 */
export function entryColours({ entries }) {
  let leaves = 0;
  return entries.map((entry, index) => ((entries[index + 1]?.depth ?? 0) > entry.depth ? null : colour(++leaves)));
}

/**
 * @param {Pen} pen
 * @param {Selection} agent
 */
export function drawOverlays(pen, agent) {
  const { position, velocity, acceleration, maxAcceleration } = agent;
  const shows = (/** @type {string} */ name) => toggles.get(name)?.checked;
  // Forces are to the scale of the vehicle's limit, and velocities show a second's travel.
  const forceScale = 70 / pen.camera.scale / Math.max(maxAcceleration, 1e-6);
  pen.begin("#ffffff", 1.5, 0.9).circle(position, agent.radius, 5).stroke();

  for (const { purpose, at, to, radius } of agent.drawings.filter((drawing) => shows(drawing.purpose))) {
    pen.begin(OVERLAYS[/** @type {"script"} */ (purpose)].colour, 1.2, purpose === "perception" ? 0.5 : 0.85);
    (to ? pen.line([at, to]) : pen.circle(at, radius ?? 0, radius === undefined ? 4 : 0)).stroke();
  }
  for (const [ends, isClear] of shows("sight") ? agent.sights : []) {
    pen
      .begin(isClear ? OVERLAYS.sight.colour : "#f0766e", 2, 0.9, isClear ? [] : [3, 5])
      .line(ends)
      .stroke();
  }
  for (const [x, y, z] of shows("tiers") ? agent.viewers : []) {
    for (const { beyond, every } of agent.tiers) {
      pen.begin(OVERLAYS.tiers.colour, 1, 0.7, [10, 6]).circle([x, y, z], beyond).stroke();
      pen.write(every === null ? "suspended beyond" : `every ${every} s beyond`, [x, y + beyond, z], -8);
    }
  }
  if (shows("braking") && maxAcceleration > 0) {
    const stopping = Math.hypot(...velocity) ** 2 / (2 * maxAcceleration);
    pen.begin(OVERLAYS.braking.colour, 1.2, 0.7).circle(position, stopping).stroke();
  }
  if (shows("route")) {
    if (agent.route)
      pen
        .begin(OVERLAYS.route.colour, 1.5, 0.8, [6, 5])
        .line([position, ...agent.route])
        .stroke();
    if (agent.target) pen.begin(OVERLAYS.route.colour, 2).cross(agent.target, 6).stroke();
  }
  if (shows("forces")) {
    entryColours(agent).forEach((colour, index) => {
      const { acceleration, share } = agent.entries[index];
      if (!colour) return;
      pen
        .begin(colour, 1, 0.5, [3, 4])
        .line([position, along(position, acceleration, forceScale)])
        .stroke();
      pen
        .begin(colour, 2.5)
        .arrow(position, along(position, acceleration, forceScale * share))
        .stroke();
    });
  }
  const wishes = agent.entries.filter((entry) => entry.desired && entry.share > 0);
  const total = wishes.reduce((sum, entry) => sum + entry.share, 0);
  const desired = wishes.reduce((sum, entry) => along(sum, entry.desired ?? sum, entry.share / total), position);
  if (shows("desired")) pen.begin(OVERLAYS.desired.colour).arrow(position, desired).stroke();
  if (shows("velocity"))
    pen
      .begin(OVERLAYS.velocity.colour)
      .arrow(position, along(position, velocity, 1))
      .stroke();
  if (shows("acceleration"))
    pen
      .begin(OVERLAYS.acceleration.colour)
      .arrow(position, along(position, acceleration, forceScale))
      .stroke();
}
