// The toolbar and the keyboard.

import { find, offer, part, plural, say } from "../dom.js";
import { interest, isPending, send } from "../link.js";
import { commitBoxes } from "./box.js";
import { removePicked } from "./ground.js";

/** @import { Frame } from "../frame.js" */
/** @import { View } from "../canvas/view.js" */

const scene = find("scene", HTMLSelectElement);
const speed = find("speed", HTMLSelectElement);
const rewind = find("rewind", HTMLInputElement);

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
    strays: () => view.fit(),
    clear: removePicked,
    follow: () => (view.isFollowing = !view.isFollowing),
    remove: () => view.frame?.selected && send({ do: "remove", id: view.frame.selected.id }),
    spawn: () => send({ do: "spawn", behaviour: interest.tuned, at: view.pointed() }),
    undo: () => send({ do: "undo" }),
    redo: () => send({ do: "redo" }),
    revert: () => send({ do: "revert" }),
    save: () => {
      commitBoxes();
      send({ do: "save" });
    },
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
    delete: () => (interest.panel === "ground" ? buttons.clear() : buttons.remove()),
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
  // A list takes letters for itself while it has the focus, so a choice by pointer gives that back.
  for (const list of document.querySelectorAll("select")) {
    list.addEventListener("pointerdown", () => list.addEventListener("change", () => list.blur(), { once: true }));
  }
  speed.onchange = () => send({ do: "speed", speed: Number(speed.value) });
  rewind.oninput = () => send({ do: "rewind", step: rewind.valueAsNumber });
  // A button that has been clicked would otherwise take the next Space for itself.
  document.addEventListener("click", ({ target, detail }) => {
    const isButton = target instanceof Element && target.closest("button, summary");
    if (detail > 0 && isButton) /** @type {HTMLElement} */ (document.activeElement).blur();
  });
  document.onkeydown = (event) => {
    const [key, target] = [event.key.toLowerCase(), /** @type {Element} */ (event.target)];
    const isTaken =
      target.closest("[type=text], .cm-editor, select") ||
      (key === " " && target.matches("button, summary, [type=checkbox]")) ||
      (key.startsWith("arrow") && target.matches("input, pre"));
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    const isTyping = target.closest("[type=text], .cm-editor");
    /** @type {Record<string, () => void>} */
    const undoing = isTyping ? {} : { z: event.shiftKey ? buttons.redo : buttons.undo, y: buttons.redo };
    const action = isChord ? !event.altKey && (key === "s" ? buttons.save : undoing[key]) : !isTaken && keys[key];
    if (!action) return;
    event.preventDefault();
    action(event);
  };
}

/** @param {Frame} frame */
export function showControls(frame) {
  const { step, dt, paused, history, count } = frame;
  scene.hidden = part("restart").hidden = part("open").hidden = frame.scene === null;
  offer(scene, frame.scenes);
  if (!isPending({ do: "play" }) && scene.value !== frame.scene) scene.value = frame.scene ?? "";
  if (!isPending({ do: "speed" }) && speed.value !== String(frame.speed)) speed.value = String(frame.speed);
  for (const [id, edit] of Object.entries({ undo: frame.undo, redo: frame.redo })) {
    Object.assign(part(id), { disabled: edit === null, title: edit ? `${part(id).textContent} ${edit}` : "" });
  }
  say(part("pause"), paused ? "Play" : "Pause");
  say(part("summary"), frame.summary ?? "");
  if (frame.isStandIn) scene.value = "";
  say(part("clock"), `${(step * dt).toFixed(2)} s, ${plural(count, "agent")}`);
  if (history && !isPending({ do: "rewind" }) && !rewind.matches(":active")) {
    Object.assign(rewind, { min: history[0], max: Math.max(history[1], step), value: step });
  }
}
