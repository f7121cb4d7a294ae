// Fetches a frame, shows it, and goes round again.
import { showAgent } from "./agent.js";
import { showCharts } from "./charts.js";
import { showBanner, showControls, wireControls } from "./controls.js";
import { fetchFrame } from "./link.js";
import { showTuning } from "./tuning.js";
import { View } from "./view.js";

const view = new View();
wireControls(view);

/** @type {import("./link.js").Frame | null} */
let frame = null;
for (;;) {
  // A hidden tab gets no animation frames, and asks just often enough to keep the history.
  const painted = new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 1000);
  });
  frame = await fetchFrame(frame).catch(() => null);
  if (frame) {
    for (const show of [showControls, showAgent, showTuning, showCharts]) show(frame);
    view.show(frame);
    await painted;
  } else {
    showBanner("The simulation is not answering.", "It has stopped, or is not stepping. Trying again…");
    await new Promise((resolve) => setTimeout(resolve, 700));
  }
}
