// Adds an editor to the inspector's page, and has that page talk to a worker.
import { fill, find, make, part, say } from "../../src/inspector/page/dom.js";
import { line } from "../../src/inspector/page/link.js";
import { Editor } from "./editor.js";
import { Runner } from "./runner.js";
import { faultOf, forget, keep, linkTo, recall, zip } from "./work.js";

/** @import { Mark } from "../../src/inspector/page/frame.js" */

/** What a new file starts as, by its folder. */
const TEMPLATES = {
  "scripts/recipes/": "return recipe {\n  desire = function(me, p)\n    return vec(me.max_speed, 0)\n  end,\n}\n",
  "scripts/brains/": 'return brain {\n  steer = blend { "wander" },\n}\n',
  "scripts/": "return {}\n",
  "behaviours/": '(script: "wander")\n',
  "scenes/": '(\n    agents: [(behaviour: "deer", count: 6, ring: 5)],\n)\n',
};

const tell = (/** @type {string} */ text) => say(part("pane-news"), text);
const chooser = find("files", HTMLSelectElement);
const work = await recall(tell);
const editor = new Editor(part("editor"), write);
const runner = new Runner(work, {
  saved(files) {
    if (Object.keys(files).length === 0) return;
    Object.assign(work.files, files);
    remember(Object.keys(files));
    open(editor.path);
  },
  stopped: (why) => tell(`The simulation was stopped: ${why}. Edit a file to start it again.`),
});
/** @type {Mark[]} */
let marks = [];

/** Those that the browser has yet to take. @type {Set<string>} */
const unkept = new Set();

/** @param {string[]} paths */
function remember(paths) {
  for (const path of paths) unkept.add(path);
  if (keep(work, [...unkept])) unkept.clear();
  tell(unkept.size === 0 ? "" : "This browser will not keep your work. Download it before you leave.");
}

/**
 * @param {string} path
 * @param {string | null} text `null` deletes it.
 */
function write(path, text) {
  if (text === null) delete work.files[path];
  else work.files[path] = text;
  runner.noteEdit(path);
  remember([path]);
}

function listFiles() {
  const hasError = (/** @type {string} */ path) => marks.some((mark) => mark.file === path && !mark.isWarning);
  const paths = Object.keys(work.files).sort();
  const rows = paths.map((path) => [path, hasError(path) ? `${path} (error)` : path]);
  fill(chooser, rows, () => rows.map(([value, label]) => make("option", { value }, label)));
  if (chooser.value !== editor.path) chooser.value = editor.path;
}

/** @param {string} wanted If there is no such file, another is opened. */
function open(wanted) {
  const paths = Object.keys(work.files).sort();
  const path = paths.includes(wanted) ? wanted : (paths.find((it) => it.startsWith("scripts/")) ?? paths[0] ?? "");
  editor.show(path, work.files[path] ?? "");
  listFiles();
}

chooser.onchange = () => open(chooser.value);
part("add-file").onsubmit = (event) => {
  event.preventDefault();
  const box = find("new-file", HTMLInputElement);
  const path = box.value.trim().replaceAll("\\", "/");
  const fault = faultOf(path);
  if (fault) return tell(fault);
  const template = Object.entries(TEMPLATES).find(([folder]) => path.startsWith(folder));
  if (!(path in work.files)) write(path, template?.[1] ?? "");
  box.value = "";
  open(path);
};
part("delete-file").onclick = () => {
  if (!editor.path || !confirm(`Delete ${editor.path}?`)) return;
  write(editor.path, null);
  open("");
};
part("share").onclick = async () => {
  const link = linkTo(work);
  if (!link) return tell("This is too much for a link. Download it instead.");
  try {
    await navigator.clipboard.writeText(link);
    tell("The link is copied. It holds all the files.");
  } catch {
    prompt("Copy this link. It holds all the files.", link);
  }
};
part("download").onclick = () => {
  const href = URL.createObjectURL(zip(work));
  make("a", { href, download: "pack.zip" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
part("start-again").onclick = () => {
  if (!confirm("Throw away your changes?")) return;
  forget();
  location.reload();
};
// Another link was pasted into this tab.
window.onhashchange = () => location.reload();

/** The scene that the last frame showed. A new worker begins on one of its own. @type {string | null} */
let playing = null;
line.ask = (request) => runner.ask(request);
line.overhear = (frame) => {
  if (playing && frame.scene && frame.scene !== playing && !frame.stale) {
    work.scene = frame.scene;
    remember([]);
  }
  playing = frame.scene;
  // They are about text that has been changed since.
  if (runner.isBehind) return;
  marks = frame.marks;
  editor.mark(marks);
  listFiles();
};
open("");
await import("../../src/inspector/page/main.js");
