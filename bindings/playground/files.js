// The list of files, the user's own and the built-in ones, and the editor that shows one of them.
import { fill, find, make, part, say } from "../../src/inspector/page/dom.js";
import { Editor } from "./editor.js";
import { faultOf } from "./work.js";

/** @import { Mark } from "../../src/inspector/page/frame.js" */
/** @import { Reference } from "./assistance.js" */
/** @import { Work } from "./work.js" */
/** @typedef {Record<string, string | null>} Changes `null` deletes a file. */

/** What a new file starts as, by its folder. */
const TEMPLATES = {
  "scripts/recipes/": "return recipe {\n  desire = function(me, p)\n    return vec(me.max_speed, 0)\n  end,\n}\n",
  "scripts/brains/": 'return brain {\n  steer = blend { "wander" },\n}\n',
  "scripts/patches/": 'return patch("deer", {})\n',
  "scripts/": "return {}\n",
  "behaviours/": '(script: "wander")\n',
  "scenes/": '(\n    agents: [(behaviour: "deer", count: 6, ring: 5)],\n)\n',
};

/** Messages give a built-in file's name after this. */
const pathOf = (/** @type {string} */ name) => name.replace(/^<built-in>\//, "");

export class Files {
  #chooser = find("files", HTMLSelectElement);
  /** @type {Mark[]} */
  #marks = [];
  #work;
  #builtIn;
  #editor;
  #pane;

  /**
   * @param {Work} work
   * @param {{ files: Record<string, string>, reference: Reference }} builtIn
   * @param {{ write(changes: Changes): void, tell(text: string): void }} pane
   */
  constructor(work, { files, reference }, pane) {
    this.#work = work;
    this.#builtIn = files;
    this.#pane = pane;
    this.#editor = new Editor(part("editor"), reference, (path, text) => this.#write(path, text));
    this.#chooser.onchange = () => this.open(this.#chooser.value);
    part("add-file").onsubmit = (event) => {
      event.preventDefault();
      this.#add(find("new-file", HTMLInputElement));
    };
    part("rename-file").onclick = () => this.#rename();
    part("delete-file").onclick = () => {
      const { path } = this.#editor;
      if (confirm(path in files ? `Go back to the built-in ${path}?` : `Delete ${path}?`)) pane.write({ [path]: null });
    };
  }

  /**
   * A scene reads its map or level from beside itself, so a copy of a built-in one needs a copy of that too.
   * @param {string} path
   * @param {string} text
   */
  #write(path, text) {
    const isNeeded = (/** @type {string} */ other) =>
      path.startsWith("scenes/") && !(other in this.#work.files) && text.includes(`"${other.replace("scenes/", "")}"`);
    const beside = Object.entries(this.#builtIn).filter(([other]) => isNeeded(other));
    this.#pane.write({ ...Object.fromEntries(beside), [path]: text });
  }

  /**
   * @param {string} typed
   * @param {string} [except] It may differ from this one by letter case alone.
   */
  #checked(typed, except) {
    const path = typed.trim().replaceAll("\\", "/");
    const fault = faultOf(
      path,
      Object.keys({ ...this.#builtIn, ...this.#work.files }).filter((it) => it !== except),
    );
    this.#pane.tell(fault ?? "");
    return fault ? undefined : path;
  }

  /** @param {HTMLInputElement} box */
  #add(box) {
    const path = this.#checked(box.value);
    if (!path) return;
    const template = Object.entries(TEMPLATES).find(([folder]) => path.startsWith(folder))?.[1];
    if (!(path in this.#work.files)) this.#write(path, this.#builtIn[path] ?? template ?? "");
    box.value = "";
    this.open(path);
  }

  #rename() {
    const [from, { files }] = [this.#editor.path, this.#work];
    const to = this.#checked(prompt(`Rename ${from} to`, from) ?? from, from);
    if (!to || to === from || (to in files && !confirm(`Replace ${to}?`))) return;
    this.#pane.write({ [from]: null, [to]: files[from] });
    this.open(to);
  }

  #list() {
    const hasError = (/** @type {string} */ path) => this.#marks.some((mark) => mark.file === path && !mark.isWarning);
    const { path } = this.#editor;
    const own = Object.keys(this.#work.files).sort();
    const groups = Object.entries({
      Yours: own,
      "Built in": Object.keys(this.#builtIn).filter((it) => !own.includes(it)),
    });
    const option = (/** @type {string} */ value) =>
      make("option", { value }, hasError(value) ? `${value} (error)` : value);
    fill(this.#chooser, [own, this.#marks.map((mark) => [mark.file, mark.isWarning])], () =>
      groups.map(([label, paths]) => make("optgroup", { label }, ...paths.map(option))),
    );
    if (this.#chooser.value !== path) this.#chooser.value = path;
    const isOwn = own.includes(path);
    for (const id of ["rename-file", "delete-file"]) find(id, HTMLButtonElement).disabled = !isOwn;
    const copy = path in this.#builtIn ? "This is your copy, which replaces the built-in file." : "";
    say(part("ownership"), isOwn ? copy : "This file is built in. Editing it makes it yours.");
  }

  /**
   * With no `name`, it brings the open file up to date. If there is no such file, another is opened.
   * @param {string} [name]
   * @param {number | null} [line]
   */
  open(name = this.#editor.path, line = null) {
    const [all, own] = [{ ...this.#builtIn, ...this.#work.files }, Object.keys(this.#work.files).sort()];
    const other = own.find((it) => it.startsWith("scripts/")) ?? own[0] ?? Object.keys(all)[0];
    const path = pathOf(name) in all ? pathOf(name) : other;
    this.#editor.show(path, all[path]);
    if (line) this.#editor.goTo(line);
    this.#list();
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    this.#marks = marks.map((mark) => ({ ...mark, file: pathOf(mark.file) }));
    this.#editor.mark(this.#marks);
    this.#list();
  }
}
