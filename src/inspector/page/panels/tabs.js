// Which panel is open.
import { part, partsOf } from "../dom.js";
import { interest } from "../link.js";

/** @param {string} name */
export function openPanel(name) {
  interest.panel = name;
  for (const tab of partsOf(part("tabs"))) {
    tab.ariaCurrent = String(tab.dataset.panel === name);
    part(`${tab.dataset.panel}-panel`).hidden = tab.dataset.panel !== name;
  }
  part("doc").hidden = name !== "tune";
}

for (const tab of partsOf(part("tabs"))) tab.onclick = () => openPanel(tab.dataset.panel ?? "");
openPanel(interest.panel);
