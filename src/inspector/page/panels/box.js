// A text box that shows the value in use, except while something else is being typed into it.
import { make } from "../dom.js";

/**
 * @param {string} label
 * @param {(text: string) => void} commit
 */
export function makeBox(label, commit) {
  const box = make("input", { type: "text", ariaLabel: label, spellcheck: false });
  const finish = () => {
    if (box.classList.contains("editing")) commit(box.value);
    box.classList.remove("editing");
  };
  box.oninput = () => box.classList.add("editing");
  box.onchange = box.onblur = () => document.hasFocus() && finish();
  box.onkeydown = ({ key }) => {
    if (key === "Enter") finish();
    if (key === "Escape") box.classList.remove("editing");
  };
  return box;
}

/**
 * @param {HTMLInputElement} box
 * @param {string} text
 */
export function showBox(box, text) {
  if (!box.classList.contains("editing") && box.value !== text) box.value = text;
}

/** Sends whatever has been typed and not entered. */
export function commitBoxes() {
  for (const box of document.querySelectorAll("input.editing"))
    box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
}
