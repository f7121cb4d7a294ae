// All that Save would write, and that Revert would drop.
import { fill, find, make, part, plural, say } from "../dom.js";
import { send } from "../link.js";
import { showNotice } from "./alerts.js";

/** @import { Frame } from "../frame.js" */

/** @type {Frame | null} */
let last = null;

/**
 * A command that has been started again knows nothing of what was unsaved, but the page does.
 * @param {Frame} frame
 */
function outlastRestart(frame) {
  const [earlier, process] = [last, (/** @type {Frame} */ it) => it.take.split(".")[0]];
  last = frame;
  if (!earlier || process(earlier) === process(frame)) return;
  const { changes, groundChanges } = earlier.tuning;
  for (const { path, value } of changes) send({ do: "set", path, value });
  const lost = groundChanges > 0 ? ` ${plural(groundChanges, "change")} to the ground ended with it.` : "";
  const news = `The simulation has started again. ${plural(changes.length, "unsaved value")} put back.${lost}`;
  if (changes.length + groundChanges > 0) showNotice(news, groundChanges > 0);
}

/** @param {Frame} frame */
export function showUnsaved(frame) {
  outlastRestart(frame);
  const { changes, groundChanges } = frame.tuning;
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
