// The user's files: kept in the browser, carried in a link, and downloaded as a pack.
import { deflateSync, inflateSync, strFromU8, strToU8, zipSync } from "fflate";

/** @typedef {{ scene: string, files: Record<string, string> }} Work */

/** Each playground on a site keeps its own. */
const KEY = `moonsteer 1 ${location.pathname.replace(/index\.html$/, "")}`;
const LINK = "#pack1=";
const MOST_LINKED_BYTES = 4 << 20;

/**
 * Why `path` cannot be a file of the pack, if it cannot.
 * @param {string} path
 */
export function faultOf(path) {
  const name = "[\\p{L}\\p{N}_][\\p{L}\\p{N}_ -]*";
  const inside = `(/${name})+`;
  const pattern = `^(scripts${inside}\\.luau?|behaviours${inside}\\.ron|scenes${inside}\\.(ron|map|obj))$`;
  if (path.length < 200 && new RegExp(pattern, "u").test(path)) return undefined;
  return "Name it like scripts/recipes/shy.lua, scripts/brains/fox.lua, behaviours/fox.ron or scenes/hunt.ron.";
}

/**
 * @param {string} json
 * @returns {Work}
 */
function parse(json) {
  const { scene, files } = JSON.parse(json);
  const isFile = (/** @type {[string, unknown]} */ [path, text]) => !faultOf(path) && typeof text === "string";
  if (typeof scene !== "string" || scene.includes("\0") || !Object.entries(files).every(isFile)) throw new Error();
  return { scene, files: { ...files } };
}

/** @param {string} code */
function fromLink(code) {
  const packed = Uint8Array.from(atob(code.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
  // What does not fit is cut off, and is then no JSON.
  return parse(strFromU8(inflateSync(packed, { out: new Uint8Array(MOST_LINKED_BYTES) })));
}

/**
 * `undefined` if it is too much for a link.
 * @param {Work} work
 */
export function linkTo(work) {
  const bytes = strToU8(JSON.stringify(work));
  if (bytes.length > MOST_LINKED_BYTES) return undefined;
  const code = btoa(strFromU8(deflateSync(bytes, { level: 9 }), true));
  return new URL(LINK + code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), location.href).href;
}

/** @param {Work} work */
export function zip({ files }) {
  const bytes = zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
  return new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)], { type: "application/zip" });
}

/** Work that came by link is kept apart, under that link, so that it never takes the place of the user's own. */
const key = KEY + (location.hash.startsWith(LINK) ? location.hash : "");

/** `undefined` if nothing is kept, or the browser keeps nothing. */
function kept() {
  try {
    return parse(localStorage.getItem(key) ?? "");
  } catch {
    return undefined;
  }
}

/**
 * Keeps the scene and those files, and returns whether the browser took them. Another tab may have changed the rest.
 * @param {Work} work
 * @param {string[]} paths
 */
export function keep(work, paths) {
  try {
    const { files } = kept() ?? work;
    const changes = Object.fromEntries(paths.map((path) => [path, work.files[path]]));
    localStorage.setItem(key, JSON.stringify({ scene: work.scene, files: { ...files, ...changes } }));
    return true;
  } catch {
    return false;
  }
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
    if (key !== KEY) return fromLink(location.hash.slice(LINK.length));
  } catch {
    warn("That link is damaged or cut short, so this is the starter pack.");
  }
  return parse(await (await fetch("starter.json")).text());
}
