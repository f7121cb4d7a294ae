// Prints, events and warnings, newest first.
import { fill, find, make, part, plural, say } from "../dom.js";
import { interest, send } from "../link.js";
import { openPanel } from "./tabs.js";

/** @import { Frame, Line } from "../frame.js" */

const filter = find("filter", HTMLInputElement);
filter.oninput = () => (interest.filter = filter.value);
part("newest").onclick = () => openPanel("log");

/**
 * @param {Line} line
 * @param {number} dt
 */
export function inWords({ step, agent, text }, dt) {
  return [step !== null && `${(step * dt).toFixed(2)} s`, agent !== null && `#${agent}`, text]
    .filter(Boolean)
    .join("\u2002");
}

/**
 * @param {Line} line
 * @param {number} dt
 */
function row(line, dt) {
  const select = () => line.agent !== null && send({ do: "select", id: line.agent });
  const text = inWords(line, dt);
  // Rows move as the log grows, so a press must not wait for its release.
  const button = make("button", { className: line.kind, ariaLabel: text, onpointerdown: select }, text);
  button.onclick = ({ detail }) => detail === 0 && select();
  return make("li", {}, button);
}

/** @param {Frame} frame */
export function showLog({ newest, log, warnings, dt }) {
  say(part("newest"), newest ? inWords(newest, dt) : "The log is empty so far.");
  part("newest").className = newest?.kind ?? "event";
  say(part("log-tab"), warnings.length > 0 ? `Log (${warnings.length} ⚠)` : "Log");
  part("warnings").hidden = warnings.length === 0;
  say(part("warnings-title"), `${plural(warnings.length, "warning")} about the files`);
  say(part("warnings-text"), warnings.join("\n\n"));
  if (log)
    fill(
      part("log"),
      log.map((line) => line.number),
      () => log.map((line) => row(line, dt)),
    );
}
