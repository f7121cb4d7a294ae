// What is said over the world: errors, notices, and whatever is changing the run.
import { fill, make, part, say } from "../dom.js";
import { line, send } from "../link.js";

/** @import { Frame, Mark } from "../frame.js" */
/** @import { Command } from "../link.js" */

const MOST_PLACES = 3;

let noticeTimer = 0;
part("close-banner").onclick = () => send({ do: "close_errors" });
for (const id of ["yes", "no"]) part(id).onclick = () => send({ do: "answer", yes: id === "yes" });

/**
 * @param {string} title
 * @param {string} text Empty hides the banner.
 */
export function showBanner(title, text) {
  part("banner").hidden = text === "";
  say(part("banner-title"), title);
  say(part("banner-text"), text);
}

/**
 * Each thing that must not be forgotten, and the command that ends it.
 * @param {Frame} frame
 * @returns {[string, Command][]}
 */
function flags({ muted, solo, watches, breaks, halt, tuning }) {
  /** @type {[string, Command][]} */
  const all = tuning.dropped.map((text) => [text, { do: "dismiss" }]);
  for (const site of muted) all.push([`Muted: ${site}`, { do: "mute", sites: muted.filter((it) => it !== site) }]);
  if (solo) all.push([`Solo: ${solo}`, { do: "solo", site: null, others: [] }]);
  for (const [id, state] of watches) {
    all.push([`Pauses when agent ${id} enters ${state}`, { do: "watch", id, state, on: false }]);
  }
  for (const [id, file, line] of breaks) {
    all.push([`Pauses when agent ${id} runs ${file}:${line}`, { do: "break", id, file, line, on: false }]);
  }
  if (halt) all.push([halt, { do: "pause", paused: false }]);
  return all;
}

/** @param {Frame} frame */
export function showAlerts(frame) {
  const stale = frame.isStandIn
    ? "Nothing can play until this is mended."
    : "Not reloaded. The last good version is still running.";
  showBanner(frame.stale ? stale : "A script failed.", frame.errors.join("\n\n"));
  part("close-banner").hidden = frame.stale;
  const places = line.showCode ? frame.faults.slice(0, MOST_PLACES) : [];
  const linkTo = (/** @type {Mark} */ { file, line: at }) =>
    make(
      "button",
      { className: "link", onclick: () => line.showCode?.(file, at) },
      `${file.split("/").at(-1)}:${at ?? 1}`,
    );
  fill(part("banner-places"), places, () => places.map(linkTo));
  part("banner-text").onclick = () =>
    places[0] && getSelection()?.isCollapsed && line.showCode?.(places[0].file, places[0].line);
  const isNewlyAsked = frame.question !== null && part("question").hidden;
  part("question").hidden = frame.question === null;
  say(part("question-text"), frame.question ?? "");
  if (isNewlyAsked && !document.activeElement?.closest(".cm-editor")) part("no").focus();
  const all = flags(frame);
  fill(part("flags"), [frame.remarks, all], () => [
    ...frame.remarks.map((text) => make("li", {}, `${text[0].toUpperCase()}${text.slice(1)}.`)),
    ...all.map(([text, command]) => {
      const end = make("button", { className: "small", ariaLabel: `End: ${text}`, onclick: () => send(command) }, "×");
      return make("li", {}, text, end);
    }),
  ]);
  const hasFailed = frame.notices.some((it) => it.failed);
  if (frame.notices.length > 0) showNotice(frame.notices.map((it) => it.text).join(" "), hasFailed);
}

/**
 * @param {string} text
 * @param {boolean} failed
 */
export function showNotice(text, failed) {
  const notice = Object.assign(part("notice"), { textContent: text, className: failed ? "failed" : "", hidden: false });
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => (notice.hidden = true), failed ? 9000 : 4000);
}
