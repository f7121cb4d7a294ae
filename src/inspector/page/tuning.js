// A control for every weight, score, param and vehicle limit of one behaviour.
import { fill, find, make, offer, part, say } from "./dom.js";
import { send } from "./link.js";

/** @import { Frame, Slider } from "./link.js" */
/** @typedef {{ row: HTMLElement, show: (value: Slider["value"]) => void, touched: number }} Control */

const HEADINGS = {
  weights: "Weights",
  scores: "Scores",
  params: "Params",
  vehicle: "Vehicle",
  think_interval: "Thinking",
  steer_interval: "Steering",
};
/** Milliseconds for which a control trusts the hand over the simulation, which answers a little late. */
const HOLD = 600;

const picker = find("behaviour", HTMLSelectElement);
/** @type {Map<string, Control>} */
const controls = new Map();
let followed = "";

export const tunedBehaviour = () => picker.value;

/**
 * The declared range, with a sensible end where it has none.
 * @param {Slider} slider
 * @param {number} value
 */
function reach({ min, max, field }, value) {
  const span = Math.max(
    field === "weights" || field === "scores" ? 2 : 1,
    Number((Math.abs(value) * 4).toPrecision(1)),
  );
  return [min ?? (value > 0 ? 0 : -span), max !== null && max < 1e6 ? max : span];
}

/**
 * @param {Slider} slider
 * @param {(value: unknown) => void} set
 * @returns {[HTMLInputElement[], Control["show"]]}
 */
function inputsFor(slider, set) {
  const { value, min, max } = slider;
  if (typeof value === "boolean") {
    const box = make("input", { type: "checkbox", oninput: () => set(box.checked) });
    return [[box], (now) => (box.checked = now === true)];
  }
  if (typeof value === "string" || Array.isArray(value)) {
    const vector = () => [...text.value.split(",").map(Number), 0].slice(0, 3);
    const text = make("input", { type: "text", onchange: () => set(Array.isArray(value) ? vector() : text.value) });
    const show = (/** @type {Slider["value"]} */ now) => {
      if (!text.matches(":focus")) text.value = [now].flat().join(", ");
    };
    return [[text], show];
  }
  const range = make("input", { type: "range" });
  const box = make("input", { type: "number", step: "any", placeholder: "∞", ariaLabel: `${slider.key}, exactly` });
  Object.assign(box, { min: min ?? "", max: max ?? "" });
  const showRange = (/** @type {number} */ now) => {
    if (!range.max || now > Number(range.max) || now < Number(range.min)) {
      const [low, high] = reach(slider, now);
      Object.assign(range, {
        min: low < 1e-3 && low > 0 ? 0.01 : low,
        max: high,
        step: 10 ** Math.floor(Math.log10((high - low) / 100 || 1)),
      });
    }
    range.valueAsNumber = now;
  };
  range.oninput = () => {
    box.value = range.value;
    set(range.valueAsNumber);
  };
  box.onchange = () => box.value !== "" && box.reportValidity() && set(box.valueAsNumber);
  const show = (/** @type {Slider["value"]} */ now) => {
    // JSON has no infinity.
    showRange(typeof now === "number" ? now : Number(range.max || 25) * (range.max ? 1 : 2));
    if (now === null) range.value = range.max;
    if (!box.matches(":focus")) box.value = String(now ?? "");
  };
  return [[range, box], show];
}

/** @param {Slider} slider */
function addControl(slider) {
  const { path, key, field, doc, min, max } = slider;
  const [inputs, show] = inputsFor(slider, (value) => {
    control.touched = performance.now();
    send({ do: "set", path, value });
  });
  inputs[0].id = `set:${path}`;
  const limits = min === null ? "" : max === null || max >= 1e6 ? ` At least ${min}.` : ` From ${min} to ${max}.`;
  const label = make("label", { htmlFor: inputs[0].id }, (key || field).replaceAll(".", ".\u200b"));
  const row = make(
    "div",
    { className: "slider", title: doc + limits },
    label,
    ...inputs,
    make("p", { className: "doc hint" }, doc + limits),
  );
  /** @type {Control} */
  const control = { row, show, touched: -HOLD };
  controls.set(path, control);
  return row;
}

/** @param {Frame} frame */
export function showTuning({ catalogue, selected, unsaved, agents, take }) {
  const before = picker.value;
  offer(
    picker,
    catalogue.behaviours.map((behaviour) => behaviour.name),
  );
  const subject = `${take} ${selected?.id}`;
  const first = followed.startsWith(`${take} `) ? before : catalogue.roles[agents.role(0)]?.[0];
  const wanted = subject === followed ? before : (selected?.behaviour ?? first);
  followed = subject;
  const behaviour = catalogue.behaviours.find(({ name }) => name === wanted) ?? catalogue.behaviours[0];
  if (picker.value !== behaviour.name) picker.value = behaviour.name;

  say(part("file"), behaviour.file);
  const shape = behaviour.sliders.map(({ path, min, max, doc, value }) => [path, min, max, doc, typeof (value ?? 0)]);
  fill(part("sliders"), shape, () => {
    controls.clear();
    return Object.entries(HEADINGS).flatMap(([field, heading]) => {
      const rows = behaviour.sliders.filter((slider) => slider.field === field).map(addControl);
      return rows.length > 0 ? [make("h3", {}, heading), ...rows] : [];
    });
  });
  for (const { path, value } of behaviour.sliders) {
    const control = controls.get(path);
    control?.row.classList.toggle("unsaved", unsaved.includes(path));
    if (
      control &&
      performance.now() - control.touched > HOLD &&
      control.row.dataset.shown !== `${value} ${control.touched}`
    ) {
      control.row.dataset.shown = `${value} ${control.touched}`;
      control.show(value);
    }
  }
  for (const id of ["save", "revert"]) find(id, HTMLButtonElement).disabled = unsaved.length === 0;
}
