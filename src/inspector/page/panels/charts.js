// Small charts of what steps cost, and of what went wrong in them.
import { colour, fill, make, part, say } from "../dom.js";

/** @import { Frame, Totals } from "../frame.js" */

const SAMPLES = 80;
const INTERVAL = 250;

/** @type {[string, number, (change: (key: Exclude<keyof Totals, "recipes">) => number, dt: number) => number][]} */
const PLOTS = [
  ["Step time, ms", 2, (change) => change("ms") / change("steps")],
  ["Neighbours a query", 1, (change) => change("neighbours") / Math.max(1, change("queries"))],
  ["Corrections a second", 0, (change, dt) => change("corrections") / change("steps") / dt],
  ["Stalls a second", 0, (change, dt) => change("stalls") / change("steps") / dt],
];

const charts = PLOTS.map(([title, digits, figure], index) => {
  const [canvas, latest] = [make("canvas", { width: 480, height: 88 }), make("output", { ariaLive: "off" })];
  part("charts").append(make("figure", {}, make("figcaption", {}, title, latest), canvas));
  return { canvas, latest, digits, figure, colour: colour([1, 3, 0, 2][index]), values: /** @type {number[]} */ ([]) };
});
const costs = make("div", { id: "costs", title: "The costliest recipes and hooks, in microseconds a step" });
part("charts").append(costs);

/** @type {Totals[]} */
let samples = [];
let sampled = 0;
let charted = "";

/** @param {(typeof charts)[0]} chart */
function draw({ canvas, values, colour }) {
  const context = canvas.getContext("2d");
  if (!context) return;
  const most = Math.max(...values, 1e-9) * 1.15;
  const width = canvas.width / SAMPLES;
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = `${colour}aa`;
  values.forEach((value, index) => {
    const height = 2 + (value / most) * canvas.height;
    context.fillRect(canvas.width - (values.length - index) * width, canvas.height - height, width - 1, height);
  });
}

/** @param {Frame} frame */
export function showCharts({ totals, dt, take }) {
  if (take !== charted) {
    [samples, charted] = [[totals], take];
    for (const chart of charts) {
      chart.values = [];
      say(chart.latest, "");
      draw(chart);
    }
    fill(costs, [], () => []);
  }
  const last = samples[samples.length - 1];
  if (totals.steps <= last.steps || performance.now() - sampled < INTERVAL) return;
  sampled = performance.now();
  samples = [...samples.slice(-12), totals];
  for (const chart of charts) {
    const value = chart.figure((key) => totals[key] - last[key], dt);
    chart.values = [...chart.values.slice(1 - SAMPLES), value];
    say(chart.latest, value.toFixed(chart.digits));
    draw(chart);
  }
  const [earlier, steps] = [new Map(samples[0].recipes), totals.steps - samples[0].steps];
  const spent = totals.recipes.map(([name, ms]) => ({ name, cost: ((ms - (earlier.get(name) ?? 0)) * 1000) / steps }));
  const costliest = spent
    .filter(({ cost }) => cost > 0)
    .sort((a, b) => b.cost - a.cost)
    .slice(0, 3);
  fill(costs, costliest, () =>
    costliest.map(({ name, cost }) =>
      make("div", { className: "cost" }, make("span", {}, name), make("span", {}, `${cost.toFixed(1)} µs`)),
    ),
  );
}
