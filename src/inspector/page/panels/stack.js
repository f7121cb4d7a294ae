// The selected agent's stack, with each entry's share.

import { entryColours } from "../canvas/overlays.js";
import { fill, gauge, make, part, partsOf, showGauge, swatch } from "../dom.js";
import { send } from "../link.js";

/** @import { Entry, Frame, Selection } from "../frame.js" */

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

/** @param {Selection} agent */
function rows(agent) {
  const colours = entryColours(agent);
  return agent.entries.map(({ label, depth, hindrance }, index) => {
    const name = make("span", { className: "label" }, swatch(colours[index] ?? "#4a5368"), label);
    if (hindrance) name.append(make("small", { className: "hint", title: `Not compiled. ${hindrance}` }, " in the VM"));
    name.style.paddingLeft = `${depth * 12}px`;
    const button = (/** @type {string} */ verb) =>
      make("button", { className: "small", ariaLabel: `${verb} ${label}` }, verb);
    return make("li", {}, name, gauge(colours[index] ?? "#7f8ba6"), button("Solo"), button("Mute"));
  });
}

/**
 * @param {Selection} agent
 * @param {Frame} frame
 */
export function showStack(agent, { muted, solo }) {
  const stack = part("stack");
  const idle = agent.state === null ? "The game moves this agent." : "This state has no steer, so it brakes.";
  fill(stack, [idle, agent.entries.map((entry) => [entry.site, entry.hindrance])], () =>
    agent.entries.length > 0 ? rows(agent) : [make("p", { className: "hint" }, idle)],
  );
  agent.entries.forEach(({ outcome, share, weight, urgency, site, hindrance }, index) => {
    const row = partsOf(stack)[index];
    const [, amount, soloing, muting] = partsOf(row);
    const [rest, isMuted] = [others(agent.entries, index), muted.includes(site)];
    row.className = outcome === "wished" ? "" : "idle";
    row.title = `weight ${weight.toFixed(2)}, urgency ${urgency.toFixed(2)}, ${hindrance ?? "compiled"}`;
    showGauge(amount, share, outcome === "wished" ? share.toFixed(2) : outcome);
    Object.assign(soloing, { ariaPressed: String(solo === site), disabled: rest.length === 0 });
    soloing.onclick = () => send({ do: "solo", site: solo === site ? null : site, others: rest });
    muting.ariaPressed = String(isMuted);
    muting.onclick = () => send({ do: "mute", sites: isMuted ? muted.filter((it) => it !== site) : [...muted, site] });
  });
}
