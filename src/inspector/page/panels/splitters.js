// The bars between panels, which a drag or the arrow keys move.
import { part } from "../dom.js";

/** A key moves a bar by this many pixels, and no panel gets smaller than the second number. */
const [KEY_STEP, SMALLEST] = [20, 60];

/** Each bar names the panel that it sizes, the variable that holds that size, and the way in which it grows. */
export function wireSplitters() {
  for (const bar of document.querySelectorAll("hr")) {
    const { panel = "", size = "", grows = "right" } = bar.dataset;
    const [isUpright, sign] = [grows !== "down", grows === "left" ? -1 : 1];
    const present = () => (isUpright ? part(panel).offsetWidth : part(panel).offsetHeight);
    const resize = (/** @type {number} */ pixels) => {
      const most = 0.7 * (isUpright ? innerWidth : innerHeight);
      document.body.style.setProperty(size, `${Math.max(SMALLEST, Math.min(most, pixels))}px`);
    };
    const along = (/** @type {PointerEvent} */ event) => sign * (isUpright ? event.clientX : event.clientY);
    bar.onpointerdown = (press) => {
      const start = present() - along(press);
      bar.setPointerCapture(press.pointerId);
      bar.onpointermove = (event) => resize(start + along(event));
    };
    bar.onlostpointercapture = () => (bar.onpointermove = null);
    bar.ondblclick = () => document.body.style.removeProperty(size);
    bar.onkeydown = (event) => {
      const way = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
      if (!way) return;
      event.stopPropagation();
      resize(present() + sign * way * KEY_STEP);
    };
  }
}
