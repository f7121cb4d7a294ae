// One code editor, which shows any of the files and keeps the undo history of each.
import { indentWithTab } from "@codemirror/commands";
import { StreamLanguage } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";

/** @import { Mark } from "../../src/inspector/page/frame.js" */

export class Editor {
  /** @type {Map<string, EditorState>} */
  #shelved = new Map();
  #marked = "";
  #view;
  #onEdit;
  path = "";

  /**
   * @param {Element} parent
   * @param {(path: string, text: string) => void} onEdit
   */
  constructor(parent, onEdit) {
    this.#view = new EditorView({ parent });
    this.#onEdit = onEdit;
  }

  /**
   * An empty path shows nothing.
   * @param {string} path
   * @param {string} text
   */
  show(path, text) {
    this.#shelved.set(this.path, this.#view.state);
    [this.path, this.#marked] = [path, ""];
    const shelved = this.#shelved.get(path);
    this.#view.setState(shelved?.doc.toString() === text ? shelved : this.#newState(path, text));
  }

  /**
   * @param {string} path
   * @param {string} doc
   */
  #newState(path, doc) {
    const extensions = [
      basicSetup,
      oneDark,
      lintGutter(),
      keymap.of([indentWithTab]),
      StreamLanguage.define(/\.luau?$/.test(path) ? lua : rust),
      EditorView.lineWrapping,
      EditorView.editable.of(path !== ""),
      EditorView.contentAttributes.of({ "aria-label": path }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged) return;
        this.#marked = "";
        this.#onEdit(path, state.doc.toString());
      }),
    ];
    return EditorState.create({ doc, extensions });
  }

  /** @param {Mark[]} marks Of any files. */
  mark(marks) {
    const own = marks.filter(({ file }) => file === this.path);
    if (JSON.stringify(own) === this.#marked) return;
    this.#marked = JSON.stringify(own);
    const { state } = this.#view;
    const diagnostics = own.map(({ line, message, isWarning }) => {
      const { from, to } = state.doc.line(Math.min(line ?? 1, state.doc.lines));
      return {
        from,
        to,
        message,
        severity: isWarning ? /** @type {const} */ ("warning") : /** @type {const} */ ("error"),
      };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }
}
