// Two panels that are only read: the scene's measures and expectations, and what is compiled.
import { fill, make, part, say } from "../dom.js";

/** @import { Frame, Verdicts } from "../frame.js" */

/** @param {Verdicts} verdicts */
function showVerdicts({ measures, expectations, end, isOver }) {
  const when = `${Number(end.toFixed(2))} s`;
  const time = isOver ? `As they stood at the scene's end, at ${when}.` : `So far. The scene ends at ${when}.`;
  say(part("verdict-time"), measures.length + expectations.length > 0 ? time : "This scene has no measures or expect.");
  const figures = measures.map(([name, value]) => [
    name,
    value === null ? "none yet" : String(Number(value.toPrecision(4))),
  ]);
  fill(part("measures"), figures, () =>
    figures.flatMap(([name, figure]) => [make("dt", {}, name), make("dd", {}, figure)]),
  );
  fill(part("expectations"), expectations, () =>
    expectations.map(({ text, standing, why, figure }) =>
      make(
        "li",
        {},
        make("span", { className: `standing ${standing}` }, standing),
        text,
        make("p", { className: "hint" }, why ?? (figure === null ? "" : `It is ${Number(figure.toPrecision(5))} now.`)),
      ),
    ),
  );
}

/** @param {[string, string | null][]} sites */
function showCompiled(sites) {
  const [hindered, compiled] = [sites.filter(([, why]) => why), sites.filter(([, why]) => !why)];
  fill(part("compiled"), sites, () => [
    make("li", { className: "hint" }, `${compiled.length} of ${sites.length} entries and hooks in use are compiled.`),
    ...hindered.map(([site, why]) =>
      make("li", {}, `${site} is in the VM`, make("p", { className: "hint" }, why ?? "")),
    ),
    ...compiled.map(([site]) => make("li", { className: "hint" }, `${site} is compiled`)),
  ]);
}

/** @param {Frame} frame */
export function showReports({ verdicts, compiled, scene }) {
  if (verdicts) showVerdicts(verdicts);
  if (scene === null) say(part("verdict-time"), "Only a scene has measures and expectations.");
  if (compiled) showCompiled(compiled);
}
