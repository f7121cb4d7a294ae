// Fetches a frame, shows it, and goes round again.

import { View } from "./canvas/view.js";
import { fetchFrame } from "./link.js";
import { showAgent } from "./panels/agent.js";
import { showAlerts, showBanner } from "./panels/alerts.js";
import { showCharts } from "./panels/charts.js";
import { showControls, wireControls } from "./panels/controls.js";
import { showLog } from "./panels/log.js";
import { wireOpening } from "./panels/opening.js";
import { showPlots } from "./panels/plots.js";
import { showReports } from "./panels/reports.js";
import { showSource } from "./panels/source.js";
import { wireSplitters } from "./panels/splitters.js";
import { showTimeline } from "./panels/timeline.js";
import { showTuning } from "./panels/tuning.js";
import { showUnsaved } from "./panels/unsaved.js";

const view = new View();
wireControls(view);
wireOpening();
wireSplitters();

let coming = fetchFrame(null).catch(() => null);
for (;;) {
  const frame = await coming;
  if (!frame) {
    showBanner("The simulation is not answering.", "It has stopped, or is not stepping. Trying again…");
    await new Promise((resolve) => setTimeout(resolve, 700));
  }
  // A hidden tab gets no animation frames, and asks just often enough to keep the history.
  await new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 1000);
  });
  for (const show of [
    showControls,
    showAlerts,
    showAgent,
    showSource,
    showTuning,
    showUnsaved,
    showLog,
    showReports,
    showTimeline,
    showPlots,
    showCharts,
  ]) {
    if (frame) show(frame);
  }
  // The simulation makes the next frame while this one is drawn.
  coming = fetchFrame(frame).catch(() => null);
  if (frame) view.show(frame);
}
