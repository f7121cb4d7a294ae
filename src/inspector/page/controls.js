// The toolbar, the banner and the keyboard.
import { find, offer, part, say } from "./dom.js";
import { send } from "./link.js";
import { tunedBehaviour } from "./tuning.js";

/** @import { Frame } from "./link.js" */
/** @import { View } from "./view.js" */

const scene = find("scene", HTMLSelectElement);
const speed = find("speed", HTMLSelectElement);
const rewind = find("rewind", HTMLInputElement);
let noticeTimer = 0;
let scrubbed = -Infinity;

/** @param {View} view */
export function wireControls(view) {
  const { camera } = view;
  const selectNext = (/** @type {number} */ by) => {
    const { agents, selected } = view.frame ?? {};
    if (!agents?.count) return;
    const index = selected ? agents.indexOf(selected.id) + by : Math.min(by, 0);
    send({ do: "select", id: agents.id((index + agents.count) % agents.count) });
  };
  const nudge = (/** @type {number} */ x, /** @type {number} */ y) => (/** @type {KeyboardEvent} */ event) => {
    const agent = view.frame?.selected;
    if (!event.shiftKey || !agent) return camera.pan(-50 * x, -50 * y);
    const [atX, atY] = camera.project(agent.position);
    send({ do: "move", id: agent.id, to: camera.unproject(atX + 15 * x, atY + 15 * y, agent.position) });
  };
  const buttons = {
    pause: () => send({ do: "pause", paused: !view.frame?.paused }),
    step: () => send({ do: "step" }),
    restart: () => send({ do: "restart" }),
    fit: () => view.fit(),
    follow: () => (view.isFollowing = !view.isFollowing),
    remove: () => view.frame?.selected && send({ do: "remove", id: view.frame.selected.id }),
    spawn: () => send({ do: "spawn", behaviour: tunedBehaviour(), at: view.pointed() }),
    revert: () => send({ do: "revert" }),
    save: () => send({ do: "save" }),
  };
  /** @type {Record<string, (event: KeyboardEvent) => unknown>} */
  const keys = {
    " ": buttons.pause,
    ".": buttons.step,
    ",": () => view.frame && send({ do: "rewind", step: Math.max(0, view.frame.step - Math.ceil(1 / view.frame.dt)) }),
    r: buttons.restart,
    0: buttons.fit,
    f: buttons.follow,
    a: buttons.spawn,
    delete: buttons.remove,
    t: () => view.aimSelected(),
    n: () => selectNext(1),
    p: () => selectNext(-1),
    escape: () =>
      part("help").matches(":popover-open") ? part("help").hidePopover() : send({ do: "select", id: null }),
    "+": () => camera.zoom(1.25),
    "=": () => camera.zoom(1.25),
    "-": () => camera.zoom(0.8),
    q: () => (camera.turn -= 0.15),
    e: () => (camera.turn += 0.15),
    arrowleft: nudge(-1, 0),
    arrowright: nudge(1, 0),
    arrowup: nudge(0, -1),
    arrowdown: nudge(0, 1),
    "?": () => part("help").togglePopover(),
  };

  for (const [id, action] of Object.entries(buttons)) part(id).onclick = action;
  scene.onchange = () => send({ do: "play", scene: scene.value });
  speed.onchange = () => send({ do: "speed", speed: Number(speed.value) });
  rewind.oninput = () => {
    scrubbed = performance.now();
    send({ do: "rewind", step: rewind.valueAsNumber });
  };
  document.onkeydown = (event) => {
    const [key, target] = [event.key.toLowerCase(), /** @type {Element} */ (event.target)];
    const isTaken =
      target.matches("select, [type=text], [type=number]") ||
      (key === " " && target.matches("button, summary, [type=checkbox]")) ||
      (key.startsWith("arrow") && target.matches("input, pre"));
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    const action = isChord ? key === "s" && !event.altKey && buttons.save : !isTaken && keys[key];
    if (!action) return;
    event.preventDefault();
    action(event);
  };
}

/**
 * @param {string} title
 * @param {string} text Empty hides the banner.
 */
export function showBanner(title, text) {
  part("banner").hidden = text === "";
  say(part("banner-title"), title);
  say(part("banner-text"), text);
}

/** @param {Frame} frame */
export function showControls(frame) {
  const { step, dt, paused, history, agents } = frame;
  scene.hidden = part("restart").hidden = frame.scene === null;
  offer(scene, frame.scenes);
  if (!scene.matches(":focus")) scene.value = frame.scene ?? "";
  if (!speed.matches(":focus")) speed.value = String(frame.speed);
  say(part("pause"), paused ? "Play" : "Pause");
  say(part("summary"), frame.summary ?? "");
  say(part("clock"), `${(step * dt).toFixed(2)} s, ${agents.count} agent${agents.count === 1 ? "" : "s"}`);
  if (history && performance.now() - scrubbed > 400) {
    Object.assign(rewind, { min: history[0], max: Math.max(history[1], step), value: step });
  }
  showBanner(
    frame.stale ? "Not reloaded. The last good version is still running." : "A script failed.",
    frame.errors.join("\n\n"),
  );
  for (const { text, failed } of frame.notices) {
    const notice = Object.assign(part("notice"), {
      textContent: text,
      className: failed ? "failed" : "",
      hidden: false,
    });
    clearTimeout(noticeTimer);
    noticeTimer = setTimeout(() => (notice.hidden = true), failed ? 9000 : 4000);
  }
}
