// A control for every weight, score, param and vehicle limit of one behaviour.

import { fill, find, make, offer, part, say } from "../dom.js";
import { interest, isPending, send } from "../link.js";
import { makeBox, showBox } from "./box.js";

/** @import { Frame, Slider } from "../frame.js" */

const HEADINGS = {
  weights: "Weights",
  scores: "Scores",
  params: "Params",
  vehicle: "Vehicle",
  think_interval: "Thinking",
  steer_interval: "Steering",
};
/** Where a slider ends, if its value is too small to tell by. */
const USUAL_ENDS = /** @type {Record<string, number>} */ ({
  weights: 2,
  scores: 2,
  avoid_horizon: 5,
  turning_radius: 10,
  min_speed: 5,
  reverse_speed: 5,
});

const picker = find("behaviour", HTMLSelectElement);
picker.onchange = () => (interest.tuned = picker.value);
/** The scene and the agent that the picker last followed. */
let followed = "";

/**
 * The declared range, with a sensible end where it has none.
 * @param {Slider} slider
 * @param {number} value
 */
function reach({ min, max, field, key }, value) {
  const size = Number.isFinite(value) ? Number((Math.abs(value) * 4).toPrecision(1)) : 100;
  const span = Math.max(
    USUAL_ENDS[field === "vehicle" ? key : field] ?? (size > 0 ? 0 : 1),
    size,
    2 * Math.abs(min ?? 0),
  );
  const [low, high] = [min ?? (value > 0 ? 0 : -span), max !== null && max < 1e6 ? max : span];
  const step = 10 ** Math.floor(Math.log10((high - low) / 100 || 1));
  // A slider's stops count from its lower end, which must then be a round number.
  return { min: Number((Math.ceil(low / step - 1e-9) * step).toPrecision(12)), max: high, step };
}

/** @param {Slider} slider */
function control({ path, key, field, kind, doc, min, max }) {
  const set = (/** @type {unknown} */ value) => send({ do: "set", path, value });
  const first = make("input", { type: kind === "flag" ? "checkbox" : "range" });
  first.oninput = () => set(kind === "flag" ? first.checked : first.value);
  const box = makeBox(`${key || field}, exactly`, set);
  const inputs = kind === "number" ? [first, box] : kind === "flag" ? [first] : [box];
  inputs[0].id = `set:${path}`;
  const limits = min === null ? "" : max === null || max >= 1e6 ? ` At least ${min}.` : ` From ${min} to ${max}.`;
  const label = make("label", { htmlFor: inputs[0].id }, (key || field).replaceAll(".", ".\u200b"));
  const explain = () => say(part("doc"), doc + limits);
  const row = make("div", { className: "slider", onpointerenter: explain }, label, ...inputs);
  row.addEventListener("focusin", explain);
  return row;
}

/**
 * @param {HTMLInputElement} range
 * @param {Slider} slider
 */
function showRange(range, slider) {
  if (range.matches(":active") || (range.dataset.shown === slider.text && range.dataset.at === range.value)) return;
  const value = slider.text === "inf" ? Infinity : Number(slider.text);
  // It goes back to its first range when it can, so that one typo does not spoil it.
  range.dataset.first ??= JSON.stringify(reach(slider, value));
  const holds = (/** @type {{ min: unknown, max: unknown }} */ it) =>
    value >= Number(it.min) && value <= Number(it.max);
  const first = JSON.parse(range.dataset.first);
  if (holds(first) || !range.max || !holds(range)) Object.assign(range, holds(first) ? first : reach(slider, value));
  range.value = Number.isFinite(value) ? slider.text : range.max;
  Object.assign(range.dataset, { shown: slider.text, at: range.value });
}

/**
 * @param {Slider} slider
 * @param {boolean} isUnsaved
 */
function showControl(slider, isUnsaved) {
  const row = document.getElementById(`set:${slider.path}`)?.parentElement;
  row?.classList.toggle("unsaved", isUnsaved);
  const isAwaited = isPending({ do: "set", path: slider.path });
  for (const input of row?.querySelectorAll("input") ?? []) {
    if (input.type === "text" && (!isAwaited || row?.querySelector("[type=range]:active"))) showBox(input, slider.text);
    if (input.type === "range" && !isAwaited) showRange(input, slider);
    if (input.type === "checkbox" && !isAwaited) input.checked = slider.text === "true";
  }
}

/**
 * Whatever makes an agent of this behaviour differ from what its sliders say.
 * @param {Frame} frame
 */
function overrides({ tuning, selected }) {
  const held = tuning.held.map(
    ({ path, value }) => `${path} is set to ${value} from outside the files, whatever they say.`,
  );
  const own = selected?.behaviour === interest.tuned ? selected.ownValues : [];
  return [
    ...held,
    ...own.map(([key, text]) => `${selected?.label} has its own ${key}: ${text}.`),
    ...(tuning.caution ? [tuning.caution] : []),
  ];
}

/** @param {Frame} frame */
export function showTuning(frame) {
  const { catalogue, selected, unsaved, agents, scene } = frame;
  const subject = `${scene} ${selected?.id}`;
  const first = agents.count > 0 ? catalogue.roles[agents.role(0)][0] : catalogue.behaviours[0];
  if (subject !== followed)
    interest.tuned = selected?.behaviour ?? (followed.startsWith(`${scene} `) ? interest.tuned : first);
  if (!catalogue.behaviours.includes(interest.tuned)) interest.tuned = first;
  followed = subject;
  offer(picker, catalogue.behaviours);
  if (picker.value !== interest.tuned) picker.value = interest.tuned;

  const { file, sliders } = catalogue.tuned?.name === interest.tuned ? catalogue.tuned : { file: "", sliders: [] };
  say(part("file"), file);
  const notes = overrides(frame);
  fill(part("held"), notes, () => notes.map((note) => make("li", {}, note)));
  fill(
    part("sliders"),
    sliders.map(({ text, ...shape }) => shape),
    () =>
      Object.entries(HEADINGS).flatMap(([field, heading]) => {
        const rows = sliders.filter((slider) => slider.field === field).map(control);
        return rows.length > 0 ? [make("h3", {}, heading), ...rows] : [];
      }),
  );
  for (const slider of sliders) showControl(slider, unsaved.includes(slider.path));
}
