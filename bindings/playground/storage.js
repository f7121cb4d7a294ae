// What the browser keeps: the user's own work, and work that came by link.
import { fromLink, LINK, linkTo, parse } from "./work.js";

/** @import { Work } from "./work.js" */

/** Each playground on a site keeps its own. */
const OWN = `moonsteer 1 ${location.pathname.replace(/index\.html$/, "")}`;

/** Work that came by link is kept apart, under that link, so that it never takes the place of the user's own. */
let key = OWN + (location.hash.startsWith(LINK) ? location.hash : "");
export const cameByLink = key !== OWN;

/**
 * `undefined` if nothing is kept, or the browser keeps nothing.
 * @param {string} [under]
 */
export function kept(under = key) {
  try {
    return parse(localStorage.getItem(under) ?? "");
  } catch {
    return undefined;
  }
}

/**
 * Keeps the scene and those files, and returns whether the browser took them. Another tab may have changed the rest.
 * @param {Work} work
 * @param {string[]} paths
 */
export function keep(work, paths, under = key) {
  try {
    const { files } = kept(under) ?? work;
    const changes = Object.fromEntries(paths.map((path) => [path, work.files[path]]));
    localStorage.setItem(under, JSON.stringify({ scene: work.scene, files: { ...files, ...changes } }));
    return true;
  } catch {
    return false;
  }
}

/**
 * Has the address bar hold linked work as it is now, so that it can be copied from there.
 * @param {Work} work
 */
export function followInAddress(work) {
  const link = cameByLink && kept() && linkTo(work);
  if (!link || OWN + new URL(link).hash === key) return;
  const next = OWN + new URL(link).hash;
  if (!keep(work, Object.keys(work.files), next)) return;
  localStorage.removeItem(key);
  key = next;
  history.replaceState(null, "", link);
}

/**
 * Returns the user's own files that linked `work` would write over.
 * @param {Work} work
 */
export function clashes(work) {
  const own = kept(OWN)?.files ?? {};
  return Object.keys(work.files).filter((path) => path in own && own[path] !== work.files[path]);
}

/**
 * Adds linked work to the user's own, and returns whether the browser took it.
 * @param {Work} work
 */
export function adopt(work) {
  const isKept = keep(work, Object.keys(work.files), OWN);
  if (isKept) forget();
  return isKept;
}

/** Returns the link and the scene of all other work that came by link, and has been edited. */
export function linkedWork() {
  try {
    const keys = Object.keys(localStorage).filter((it) => it.startsWith(OWN + LINK) && it !== key);
    return keys.map((it) => ({ link: it.slice(OWN.length), scene: kept(it)?.scene ?? "" }));
  } catch {
    return [];
  }
}

/** @param {(work: Work) => void} hear It is told when another tab has changed this work. */
export function followTabs(hear) {
  addEventListener("storage", (event) => {
    const work = event.key === key && kept();
    if (work) hear(work);
  });
}

export function forget() {
  localStorage.removeItem(key);
}

/**
 * @param {(text: string) => void} warn
 * @returns {Promise<Work>}
 */
export async function recall(warn) {
  const work = kept();
  if (work) return work;
  try {
    if (cameByLink) return fromLink(location.hash.slice(LINK.length));
  } catch {
    warn("That link is damaged or cut short, so this is the starter pack.");
  }
  return parse(await (await fetch("starter.json")).text());
}
