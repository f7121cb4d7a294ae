// One code editor, which shows any of the files and keeps the undo history of each.
import { indentWithTab } from "@codemirror/commands";
import { StreamLanguage } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";
import { assistance } from "./assistance.js";

/** @import { Mark } from "../../src/inspector/page/frame.js" */
/** @import { Reference } from "./assistance.js" */

const FROM_ELSEWHERE = Annotation.define();

export class Editor {
  /** @type {Map<string, EditorState>} */
  #shelved = new Map();
  #marked = "";
  #view;
  #onEdit;
  #reference;
  path = "";

  /**
   * @param {Element} parent
   * @param {Reference} reference
   * @param {(path: string, text: string) => void} onEdit
   */
  constructor(parent, reference, onEdit) {
    this.#reference = reference;
    this.#view = new EditorView({ parent });
    this.#onEdit = onEdit;
  }

  /**
   * A text that has changed elsewhere comes in as an edit, so the file keeps its own undo history.
   * @param {string} path
   * @param {string} text
   */
  show(path, text) {
    if (path !== this.path) {
      this.#shelved.set(this.path, this.#view.state);
      [this.path, this.#marked] = [path, ""];
      this.#view.setState(this.#shelved.get(path) ?? this.#newState(path, text));
    }
    const [old, wanted] = [this.#view.state.doc.toString(), this.#view.state.toText(text).toString()];
    if (old === wanted) return;
    let [from, kept] = [0, 0];
    const shorter = Math.min(old.length, wanted.length);
    while (from < shorter && old[from] === wanted[from]) from++;
    while (from + kept < shorter && old.at(-1 - kept) === wanted.at(-1 - kept)) kept++;
    const changes = { from, to: old.length - kept, insert: wanted.slice(from, wanted.length - kept) };
    this.#view.dispatch({ changes, annotations: FROM_ELSEWHERE.of(true) });
  }

  /** @param {number} line */
  goTo(line) {
    const { doc } = this.#view.state;
    this.#view.dispatch({ selection: { anchor: doc.line(Math.min(line, doc.lines)).from }, scrollIntoView: true });
    this.#view.focus();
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
      assistance(this.#reference, path),
      EditorView.contentAttributes.of({ "aria-label": path }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (!docChanged) return;
        this.#marked = "";
        if (!transactions.some((it) => it.annotation(FROM_ELSEWHERE))) this.#onEdit(path, state.doc.toString());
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
