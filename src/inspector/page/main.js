// Fetches a frame, shows it, and goes round again.
import { showAgent } from "./agent.js";
import { showAlerts, showBanner } from "./alerts.js";
import { showCharts } from "./charts.js";
import { showControls, wireControls } from "./controls.js";
import { fetchFrame } from "./link.js";
import { showLog } from "./log.js";
import { showReports } from "./reports.js";
import { showTuning } from "./tuning.js";
import { showUnsaved } from "./unsaved.js";
import { View } from "./view.js";

const view = new View();
wireControls(view);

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
  for (const show of [showControls, showAlerts, showAgent, showTuning, showUnsaved, showLog, showReports, showCharts]) {
    if (frame) show(frame);
  }
  // The simulation makes the next frame while this one is drawn.
  coming = fetchFrame(frame).catch(() => null);
  if (frame) view.show(frame);
}
