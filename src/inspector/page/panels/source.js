// The selected agent's script, with the lines that it has run.
import { fill, find, make, offer, part, partsOf, say } from "../dom.js";
import { interest, send } from "../link.js";

/** @import { Frame } from "../frame.js" */

const files = find("source-file", HTMLSelectElement);
files.onchange = () => (interest.file = files.value);

/** The text that is shown, whose lines they are, and the lines that it pauses at. */
const shown = { text: "", id: -1, file: "", breaks: /** @type {number[]} */ ([]) };

/**
 * @param {string} text
 * @param {number} index
 */
function row(text, index) {
  const line = index + 1;
  const onclick = () => send({ do: "break", id: shown.id, file: shown.file, line, on: !shown.breaks.includes(line) });
  const parts = [make("span", { className: "number" }, String(line)), make("code", {}, text), make("output", {})];
  return make("li", {}, make("button", { ariaLabel: `Pause at line ${line}`, onclick }, ...parts));
}

/** @param {Frame} frame */
function remark({ source, selected, step }) {
  if (!selected) return "Select an agent to see its script.";
  if (!source) return "It has no script.";
  if (source.isForecast) return "The lit lines would run now. Click a line to pause when it next runs.";
  return `The lit lines ran in step ${step}, and the dim ones at its last turn. Click a line to pause when it next runs.`;
}

/** @param {Frame} frame */
export function showSource(frame) {
  const { source, selected, step } = frame;
  if (interest.panel !== "source") return;
  if (selected?.id !== shown.id) [interest.file, shown.id] = ["", selected?.id ?? -1];
  say(part("source-remark"), remark(frame));
  files.hidden = part("source").hidden = !source;
  if (!source) return;
  const breaks = frame.breaks.filter(([id, file]) => id === shown.id && file === source.file).map((it) => it[2]);
  Object.assign(shown, { text: source.text ?? shown.text, file: source.file, breaks });
  interest.text = source.version;
  offer(files, source.files);
  if (document.activeElement !== files) files.value = source.file;
  let isNew = false;
  fill(part("source"), source.version, () => {
    isNew = true;
    return shown.text.trimEnd().split(/\r?\n/).map(row);
  });
  partsOf(part("source")).forEach((item, index) => {
    const [[button], ran] = [partsOf(item), source.lines[index + 1]];
    item.className = ran ? (ran[0] === step ? "ran" : "ran earlier") : "";
    button.ariaPressed = String(breaks.includes(index + 1));
    say(partsOf(button)[2], ran ? [ran[1] > 1 && `×${ran[1]}`, ran[2]].filter(Boolean).join(" ") : "");
  });
  if (isNew) part("source").querySelector(".ran")?.scrollIntoView({ block: "nearest" });
}
