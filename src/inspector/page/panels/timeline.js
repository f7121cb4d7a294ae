// What lies under the rewind bar: ticks of time, and marks for events, prints and errors.
import { find, part, say } from "../dom.js";
import { inWords } from "./log.js";

/** @import { Frame } from "../frame.js" */

const canvas = find("ticks", HTMLCanvasElement);
const bar = find("rewind", HTMLInputElement);
/** The middle of the bar's handle stops this many pixels from each end. */
const INSET = 6;
/** Ticks are at least this many pixels apart. */
const SPACING = 64;
/** The pointer finds a mark within this many pixels. */
const REACH = 4;
/** Each kind of mark has a colour, a top and a height. */
const MARKS = /** @type {Record<string, [string, number, number]>} */ ({
  event: ["#6cc5f0", 13, 5],
  print: ["#e3e7ef", 8, 5],
  warning: ["#f0766e", 2, 16],
});

/** @type {Frame | null} */
let shown = null;

/**
 * The least of 1, 2 and 5 times a power of ten that is no less than `least`.
 * @param {number} least
 */
export function roundUp(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return Number((([1, 2, 5].find((it) => it * power >= least) ?? 10) * power).toPrecision(1));
}

const span = () => [Number(bar.min), Math.max(Number(bar.max), Number(bar.min) + 1)];

/** @param {number} step */
function across(step) {
  const [first, last] = span();
  return INSET + ((canvas.clientWidth - 2 * INSET) * (step - first)) / (last - first);
}

bar.onpointermove = (/** @type {PointerEvent} */ { offsetX }) => {
  if (!shown) return;
  const [first, last] = span();
  const step = first + ((last - first) * (offsetX - INSET)) / (canvas.clientWidth - 2 * INSET);
  const mark = shown.ticks?.findLast((it) => Math.abs(across(it.step ?? 0) - offsetX) <= REACH);
  const tip = part("hovered");
  say(tip, mark ? inWords(mark, shown.dt) : `${(Math.max(first, Math.min(last, step)) * shown.dt).toFixed(2)} s`);
  tip.hidden = false;
  tip.style.left = `${Math.max(0, Math.min(canvas.clientWidth - tip.offsetWidth, offsetX - tip.offsetWidth / 2))}px`;
};
bar.onpointerleave = () => (part("hovered").hidden = true);

/** @param {Frame} frame */
export function showTimeline(frame) {
  shown = frame;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const context = canvas.getContext("2d");
  if (!context || width <= 2 * INSET) return;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  context.scale(devicePixelRatio, devicePixelRatio);
  const [first, last] = span().map((step) => step * frame.dt);
  const seconds = roundUp(((last - first) * SPACING) / width);
  Object.assign(context, { fillStyle: "#9aa4b8", font: "10px system-ui, sans-serif" });
  for (let tick = Math.ceil(first / seconds); tick * seconds <= last; tick++) {
    const x = Math.round(across((tick * seconds) / frame.dt));
    context.fillRect(x, 20, 1, 12);
    context.fillText(`${Number((tick * seconds).toPrecision(9))} s`, x + 3, 31);
  }
  for (const { step, kind } of frame.ticks ?? []) {
    const [colour, top, tallness] = MARKS[kind];
    context.fillStyle = colour;
    context.fillRect(Math.round(across(step ?? 0)) - 1, top, kind === "warning" ? 3 : 2, tallness);
  }
}
