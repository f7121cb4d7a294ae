// The panel that says why the selected agent moved.
import { fill, make, part, say, swatch } from "./dom.js";
import { send } from "./link.js";
import { entryColours } from "./overlays.js";

/** @import { Entry, Frame, Selection } from "./link.js" */

/** @type {string[]} */
let muted = [];

/**
 * The entries to silence so that only the one at `index` is heard: all that neither hold it nor are in it.
 * @param {Entry[]} entries
 * @param {number} index
 */
function others(entries, index) {
  const holds = (/** @type {number} */ outer, /** @type {number} */ inner) =>
    outer <= inner && entries.slice(outer + 1, inner + 1).every((entry) => entry.depth > entries[outer].depth);
  return entries.filter((_, other) => !holds(other, index) && !holds(index, other)).map((entry) => entry.site);
}

/** @param {string[]} sites */
const isExactlyMuted = (sites) =>
  sites.length > 0 && sites.length === muted.length && sites.every((site) => muted.includes(site));

/** @param {Selection} agent */
function stackRows(agent) {
  const colours = entryColours(agent);
  return agent.entries.map(({ label, depth, site, hindrance }, index) => {
    const name = make("span", { className: "label" }, swatch(colours[index] ?? "#4a5368"), label);
    if (hindrance) name.append(make("small", { className: "hint", title: `Not compiled. ${hindrance}` }, " in the VM"));
    name.style.paddingLeft = `${depth * 12}px`;
    const bar = make("span", { className: "bar" });
    bar.style.background = colours[index] ?? "#7f8ba6";
    const rest = others(agent.entries, index);
    const solo = () => send({ do: "mute", sites: isExactlyMuted(rest) ? [] : rest });
    const mute = () =>
      send({ do: "mute", sites: muted.includes(site) ? muted.filter((other) => other !== site) : [...muted, site] });
    return make(
      "li",
      {},
      name,
      make("span", { className: "share" }, bar, make("span", { className: "amount" })),
      make("button", { onclick: solo, ariaLabel: `Solo ${label}`, disabled: rest.length === 0 }, "Solo"),
      make("button", { onclick: mute, ariaLabel: `Mute ${label}` }, "Mute"),
    );
  });
}

/** @param {Selection} agent */
function showStack(agent) {
  const stack = part("stack");
  const idle = agent.state === null ? "The game moves this agent." : "This state has no steer, so it brakes.";
  fill(stack, [idle, agent.entries.map((entry) => [entry.site, entry.hindrance])], () =>
    agent.entries.length > 0 ? stackRows(agent) : [make("p", { className: "hint" }, idle)],
  );
  agent.entries.forEach(({ outcome, share, weight, urgency, site, hindrance }, index) => {
    const row = /** @type {HTMLElement} */ (stack.children[index]);
    const [bar, amount] = /** @type {HTMLCollectionOf<HTMLElement>} */ (row.children[1].children);
    row.className = outcome === "wished" ? "" : "idle";
    row.title = `weight ${weight.toFixed(2)}, urgency ${urgency.toFixed(2)}, ${hindrance ?? "compiled"}`;
    bar.style.width = `${Math.min(1, share) * 100}%`;
    say(amount, outcome === "wished" ? share.toFixed(2) : outcome);
    row.children[2].ariaPressed = String(isExactlyMuted(others(agent.entries, index)));
    row.children[3].ariaPressed = String(muted.includes(site));
  });
}

/** @param {Frame} frame */
export function showAgent(frame) {
  const agent = frame.selected;
  muted = frame.muted;
  part("nobody").hidden = agent !== null;
  part("somebody").hidden = agent === null;
  if (!agent) return;
  say(part("agent-name"), `${agent.behaviour} ${agent.id}${agent.name ? ` (${agent.name})` : ""}`);
  say(part("agent-state"), agent.state ?? "no script");
  const place = agent.position.slice(0, frame.world.volume ? 3 : 2).map((at) => at.toFixed(1));
  const stall = agent.stalledFor > 0 ? `, stalled for ${agent.stalledFor.toFixed(1)} s` : "";
  say(part("agent-motion"), `${Math.hypot(...agent.velocity).toFixed(2)} m/s at (${place.join(", ")})${stall}`);
  showStack(agent);
  const rows = [
    ...agent.memory,
    ...agent.transitions.map(([time, from, to]) => [`${time.toFixed(1)} s`, `${from} → ${to}`]),
  ];
  fill(part("memory"), rows, () =>
    rows.length > 0
      ? rows.flatMap(([key, value]) => [make("dt", {}, key), make("dd", {}, value)])
      : [make("dt", {}, "Nothing yet.")],
  );
}
