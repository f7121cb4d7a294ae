// Each behaviour's number of agents, and the scene's measures, over the whole run.
import { colour, fill, make, part, partsOf, say } from "../dom.js";
import { send } from "../link.js";

/** @import { Frame } from "../frame.js" */
/** @typedef {{ name: string, values: (number | null)[], colour: string }} Plot */

let drawn = "";

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Plot} plot
 * @param {Frame} frame
 */
function draw(canvas, { values, colour }, { plots: { steps }, step }) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => side * devicePixelRatio);
  const context = Object.assign(canvas, { width, height }).getContext("2d");
  if (!context) return;
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(0, ...known), Math.max(1e-9, ...known)];
  const [first, length] = [steps[0], Math.max(1, steps[steps.length - 1] - steps[0])];
  const across = (/** @type {number} */ at) => 1 + ((width - 2) * (at - first)) / length;
  Object.assign(context, { strokeStyle: colour, fillStyle: "#9aa4b8", lineWidth: 1.5 * devicePixelRatio });
  values.forEach((value, index) => {
    if (value === null) return;
    const y = height - 2 - ((height - 4) * (value - low)) / (high - low);
    context[index > 0 && values[index - 1] !== null ? "lineTo" : "moveTo"](across(steps[index]), y);
  });
  context.stroke();
  if (step < first + length) context.fillRect(across(step), 0, devicePixelRatio, height);
  canvas.title = `From ${Number(low.toPrecision(3))} to ${Number(high.toPrecision(3))}. Click to rewind.`;
  canvas.onclick = ({ offsetX }) =>
    send({ do: "rewind", step: Math.round(first + (length * offsetX) / canvas.clientWidth) });
}

/** @param {Frame} frame */
export function showPlots(frame) {
  const { plots, kinds, step, paused } = frame;
  const [box, present] = [part("plots"), plots.steps.findLastIndex((it) => it <= step)];
  const key = `${plots.version} ${box.clientWidth} ${paused ? step : present}`;
  if (key === drawn) return;
  drawn = key;
  const colourOf = (/** @type {string} */ name) => kinds.find((kind) => kind.behaviour === name)?.colour ?? "#9aa4b8";
  /** @type {Plot[]} */
  const all = [
    ...Object.entries(plots.measures).map(([name, values], index) => ({ name, values, colour: colour(index + 4) })),
    ...Object.entries(plots.populations).map(([name, values]) => ({ name, values, colour: colourOf(name) })),
  ];
  const figure = (/** @type {Plot} */ { name }) => {
    const caption = make(
      "figcaption",
      {},
      make("span", { className: "label" }, name),
      make("output", { ariaLive: "off" }),
    );
    return make("figure", {}, caption, make("canvas", {}));
  };
  fill(
    box,
    all.map((plot) => plot.name),
    () => all.map(figure),
  );
  all.forEach((plot, index) => {
    const [caption, canvas] = partsOf(partsOf(box)[index]);
    const value = plot.values.slice(0, present + 1).findLast((it) => it !== null) ?? null;
    say(
      partsOf(caption)[1],
      value === null ? "none yet" : String(Number(value.toPrecision(Number.isInteger(value) ? 9 : 3))),
    );
    draw(/** @type {HTMLCanvasElement} */ (canvas), plot, frame);
  });
}
