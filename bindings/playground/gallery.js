// The first thing that a visitor sees: what this is, and a picture of each shipped scene.
import { make, part } from "../../src/inspector/page/dom.js";
import { linkedWork } from "./storage.js";

/** These show best what moonsteer does, so they come first. */
const FIRST = ["meadow", "crossing", "stealth", "colony", "murmuration", "race", "march", "ecosystem"];

/** @param {boolean} isOpen */
export function showGallery(isOpen) {
  part("gallery").hidden = !isOpen;
  const links = linkedWork().map(({ link, scene }) => make("a", { href: link }, scene || "no scene"));
  part("linked-work").hidden = links.length === 0;
  part("linked-work").replaceChildren("You have also edited work that came by link:", ...links);
}

/**
 * @param {Record<string, string>} builtIn
 * @param {(scene: string) => void} choose
 */
export function wireGallery(builtIn, choose) {
  const names = Object.keys(builtIn).flatMap((path) => path.match(/^scenes\/(.*)\.ron$/)?.[1] ?? []);
  const card = (/** @type {string} */ name) => {
    const comment = builtIn[`scenes/${name}.ron`].match(/^(\/\/.*\n)*/)?.[0] ?? "";
    const summary = comment
      .replaceAll(/^\/\/ ?/gm, "")
      .replaceAll("\n", " ")
      .split(/(?<=\.) /)[0];
    const picture = make("img", { src: `gallery/${name}.png`, alt: "", loading: "lazy" });
    const words = [make("strong", {}, name), make("span", { className: "hint" }, summary)];
    return make(
      "li",
      {},
      make("button", { ariaLabel: `Play ${name}`, onclick: () => choose(name) }, picture, ...words),
    );
  };
  part("cards").append(...[...new Set([...FIRST.filter((it) => names.includes(it)), ...names])].map(card));
  part("show-gallery").onclick = () => showGallery(Boolean(part("gallery").hidden));
  part("close-gallery").onclick = () => showGallery(false);
}
