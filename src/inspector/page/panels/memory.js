// The selected agent's memory, which can be edited, and its team's record.

import { fill, find, make, part, partsOf, plural, say } from "../dom.js";
import { isPending, send } from "../link.js";
import { makeBox, showBox } from "./box.js";

/** @import { Selection } from "../frame.js" */

/** @param {Selection} agent */
export function showMemory({ id, memory, team, teamRecord }) {
  say(part("memory-title"), `Memory: ${plural(memory.length, "key")}`);
  fill(part("memory"), [id, memory.map(([key, , isPlain]) => [key, isPlain])], () =>
    memory.flatMap(([key, , isPlain]) => {
      const box = makeBox(`Memory ${key}`, (text) => send({ do: "remember", id, key, text }));
      return [
        make("dt", {}, key),
        make("dd", { title: isPlain ? "Empty it to remove the key." : "" }, isPlain ? box : ""),
      ];
    }),
  );
  memory.forEach(([key, text], index) => {
    const cell = partsOf(part("memory"))[2 * index + 1];
    const box = cell.firstElementChild;
    if (!(box instanceof HTMLInputElement)) say(cell, text);
    else if (!isPending({ do: "remember", key })) showBox(box, text);
  });
  const form = find("remember", HTMLFormElement);
  form.onsubmit = (event) => {
    event.preventDefault();
    const [key, text] = ["new-key", "new-value"].map((name) => find(name, HTMLInputElement).value);
    send({ do: "remember", id, key: key.trim(), text });
    form.reset();
  };

  say(part("team-title"), `Team ${team}: ${plural(teamRecord.length, "key")}`);
  fill(part("team"), teamRecord, () =>
    teamRecord.flatMap(([key, text]) => [make("dt", {}, key), make("dd", {}, text)]),
  );
}
