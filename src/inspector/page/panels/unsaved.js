// All that Save would write, and that Revert would drop.
import { fill, find, make, part, plural, say } from "../dom.js";
import { send } from "../link.js";

/** @import { Frame } from "../frame.js" */

/** @param {Frame} frame */
export function showUnsaved({ tuning: { changes, groundChanges } }) {
  const count = changes.length + groundChanges;
  const rows = changes.map(({ path, value, was }) => `${path}: ${was} → ${value}`);
  const ground = groundChanges > 0 ? [`${plural(groundChanges, "change")} to the ground`] : [];
  say(part("unsaved-title"), count > 0 ? `${plural(count, "unsaved change")}` : "Nothing unsaved");
  fill(part("unsaved-list"), [rows, ground], () => [
    ...changes.map(({ path }, index) => {
      const revert = () => send({ do: "revert", path });
      return make(
        "li",
        {},
        rows[index],
        make("button", { className: "small", ariaLabel: `Revert ${path}`, onclick: revert }, "×"),
      );
    }),
    ...ground.map((text) => make("li", {}, text)),
  ]);
  say(part("revert"), count > 1 ? `Revert all ${count}` : "Revert");
  Object.assign(part("revert"), { disabled: count === 0, title: [...rows, ...ground].join("\n") });
  find("save", HTMLButtonElement).disabled = count === 0 && !document.querySelector("#sliders .editing");
}
