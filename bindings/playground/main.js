// Adds an editor and a gallery to the inspector's page, and has that page talk to a worker.
import { part, say } from "../../src/inspector/page/dom.js";
import { isPending, line, send } from "../../src/inspector/page/link.js";
import { Files } from "./files.js";
import { showGallery, wireGallery } from "./gallery.js";
import { Runner } from "./runner.js";
import { wireSharing } from "./sharing.js";
import { cameByLink, followInAddress, followTabs, keep, kept, recall } from "./storage.js";

/** @import { Frame } from "../../src/inspector/page/frame.js" */
/** @import { Changes } from "./files.js" */

/** The address bar follows once typing has paused for this many milliseconds. */
const ADDRESS_PAUSE = 500;

const tell = (/** @type {string} */ text) => say(part("pane-news"), text);
const isFirstVisit = !cameByLink && !kept();
const [work, builtIn] = await Promise.all([recall(tell), fetch("built_in.json").then((it) => it.json())]);
const files = new Files(work, builtIn, { write, tell });
const runner = new Runner(work, {
  saved(changes) {
    if (Object.keys(changes).length === 0) return;
    takeIn(changes);
    remember(Object.keys(changes));
  },
  stopped: (why) => tell(`The simulation was stopped: ${why}. Edit a file to start it again.`),
});

/** Those that the browser has yet to take. @type {Set<string>} */
const unkept = new Set();
let addressTimer = 0;

/** @param {string[]} paths */
function remember(paths) {
  for (const path of paths) unkept.add(path);
  if (keep(work, [...unkept])) unkept.clear();
  tell(unkept.size === 0 ? "" : "This browser will not keep your work. Download it before you leave.");
  clearTimeout(addressTimer);
  addressTimer = window.setTimeout(followInAddress, ADDRESS_PAUSE, work);
}

/** @param {Changes} changes */
function takeIn(changes) {
  for (const [path, text] of Object.entries(changes)) {
    if (text === null) delete work.files[path];
    else work.files[path] = text;
  }
  // The editor may be in the middle of telling of this very change.
  queueMicrotask(() => files.open());
}

/** @param {Changes} changes */
function write(changes) {
  takeIn(changes);
  for (const path of Object.keys(changes)) runner.noteEdit(path);
  remember(Object.keys(changes));
  showGallery(false);
}

followTabs((theirs) => {
  const paths = Object.keys({ ...work.files, ...theirs.files });
  const changed = paths.filter((path) => work.files[path] !== theirs.files[path] && !unkept.has(path));
  takeIn(Object.fromEntries(changed.map((path) => [path, theirs.files[path] ?? null])));
  for (const path of changed) runner.noteEdit(path);
});

/** @type {Frame | null} */
let last = null;
const hasUnsaved = () => last !== null && last.tuning.changes.length + last.tuning.groundChanges > 0;

async function saveFirst() {
  if (hasUnsaved() && confirm("Some values or ground are not in the files yet. Save them first?")) {
    send({ do: "save" });
    while (isPending({ do: "save" })) await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return hasUnsaved() ? " Your unsaved values and ground are not in it." : "";
}

wireSharing(work, { tell, write, saveFirst });
wireGallery(builtIn.files, (scene) => {
  send({ do: "play", scene });
  files.open(`scenes/${scene}.ron`);
  showGallery(false);
});
showGallery(isFirstVisit);
part("scene").addEventListener("change", () => showGallery(false));
addEventListener("beforeunload", (event) => (hasUnsaved() || unkept.size > 0) && event.preventDefault());
// Another link was pasted into this tab.
window.onhashchange = () => location.reload();

line.ask = (request) => runner.ask(request);
line.showCode = (file, at) => files.open(file, at);
line.overhear = (frame) => {
  // A new worker begins on a scene of its own, which is no choice of the user's.
  const isChosen = last && frame.scene !== last.scene && frame.summary !== null && !frame.stale && !last.isStandIn;
  if (isChosen && frame.scene) {
    work.scene = frame.scene;
    remember([]);
  }
  if (frame.selected && frame.summary !== null && frame.selected.id !== last?.selected?.id)
    files.open(frame.selected.code);
  last = frame;
  // They are about text that has been changed since.
  if (!runner.isBehind) files.mark(frame.marks);
};
files.open();
await import("../../src/inspector/page/main.js");
