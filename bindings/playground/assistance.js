// Completes and explains the script API and the fields of RON files.
import { EditorState } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { make } from "../../src/inspector/page/dom.js";

/** @import { CompletionContext } from "@codemirror/autocomplete" */
/** @typedef {{ label: string, detail: string, info: string }} Word */
/** @typedef {Record<string, Word[]>} Reference The key is a Lua class, `globals`, or a folder of RON files. */

/**
 * Returns the words that may follow the text `before`.
 * @param {Reference} reference
 * @param {string} path
 * @param {string} before
 */
function wordsAfter(reference, path, before) {
  if (!path.startsWith("scripts/")) return reference[path.split("/")[0]] ?? [];
  const [, owner, mark] = before.match(/([\w\])]*)((?<!\.)\.|:)$/) ?? [];
  if (!mark) return ["globals", "State", "Brain", "Recipe"].flatMap((it) => reference[it]);
  if (["p", "own", "memory", "team", "vars", "public", "host", "math", "table", "string"].includes(owner)) return [];
  const classes = { me: ["Me", "Agent", "Target"], world: ["World"], path: ["Path"] }[owner] ?? ["Agent", "Target"];
  const isMethod = (/** @type {Word} */ word) => word.detail.startsWith("fun(self");
  return classes.flatMap((it) => reference[it]).filter((word) => isMethod(word) === (mark === ":"));
}

/**
 * @param {Reference} reference
 * @param {string} path
 */
export function assistance(reference, path) {
  const autocomplete = (/** @type {CompletionContext} */ context) => {
    const [typed, line] = [context.matchBefore(/\w*/), context.state.doc.lineAt(context.pos)];
    const before = line.text.slice(0, (typed?.from ?? 0) - line.from);
    const isInProse = /--|\/\//.test(before) || before.split('"').length % 2 === 0;
    if (
      !typed ||
      isInProse ||
      !(typed.text || context.explicit || (path.startsWith("scripts/") && /[a-z][.:]$/.test(before)))
    )
      return null;
    const words = wordsAfter(reference, path, before);
    const options = words.filter((word, index) => words.findIndex((it) => it.label === word.label) === index);
    return { from: typed.from, options, validFor: /^\w*$/ };
  };
  const explain = hoverTooltip(({ state }, at) => {
    const range = state.wordAt(at);
    if (!range) return null;
    const before = state.sliceDoc(state.doc.lineAt(at).from, range.from);
    const word = wordsAfter(reference, path, before).find((it) => it.label === state.sliceDoc(range.from, range.to));
    if (!word) return null;
    const dom = make(
      "div",
      { className: "explanation" },
      make("code", {}, `${word.label} ${word.detail}`),
      make("p", {}, word.info),
    );
    return { pos: range.from, end: range.to, above: true, create: () => ({ dom }) };
  });
  return [EditorState.languageData.of(() => [{ autocomplete }]), explain];
}
