// Opens a recording or a save that is dropped on the page, or chosen.
import { find, part } from "../dom.js";
import { send } from "../link.js";
import { showNotice } from "./alerts.js";

/** The server takes a request of this many bytes and half as many again, which leaves room for Base64. */
const LARGEST = 128 << 20;

/** @param {File | undefined} file */
function open(file) {
  if (!file) return;
  if (part("open").hidden) return showNotice("A game's inspector opens no files. Use `moonsteer FILE`.", true);
  if (file.size > LARGEST) return showNotice(`${file.name} is over 128 MiB. Open it with \`moonsteer FILE\`.`, true);
  const reader = new FileReader();
  reader.onload = () => send({ do: "open", name: file.name, bytes: String(reader.result).split(",").at(-1) });
  reader.onerror = () => showNotice(`Cannot read ${file.name}.`, true);
  reader.readAsDataURL(file);
}

export function wireOpening() {
  const chooser = find("chooser", HTMLInputElement);
  part("open").onclick = () => chooser.click();
  chooser.onchange = () => {
    open(chooser.files?.[0]);
    chooser.value = "";
  };
  const isOurs = (/** @type {DragEvent} */ { dataTransfer, target }) =>
    dataTransfer?.types.includes("Files") && !(target instanceof Element && target.closest(".cm-editor"));
  document.addEventListener("dragover", (event) => isOurs(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    open(event.dataTransfer?.files[0]);
  });
}
