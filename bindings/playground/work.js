// The user's files: their names, and how they go into a link or a zip and come out again.
import { deflateSync, inflateSync, strFromU8, strToU8, unzipSync, zipSync } from "fflate";

/** @typedef {{ scene: string, files: Record<string, string> }} Work */

export const LINK = "#pack1=";
const MOST_LINKED_BYTES = 4 << 20;

/**
 * Why `path` cannot be a file of the pack, if it cannot.
 * @param {string} path
 * @param {string[]} [others] Two names that differ only by letter case are one file on Windows.
 */
export function faultOf(path, others = []) {
  const twin = others.includes(path) ? undefined : others.find((other) => other.toLowerCase() === path.toLowerCase());
  if (twin) return `There is ${twin} already, which differs only by letter case.`;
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
export function parse(json) {
  const { scene, files } = JSON.parse(json);
  const isFile = (/** @type {[string, unknown]} */ [path, text]) => !faultOf(path) && typeof text === "string";
  if (typeof scene !== "string" || scene.includes("\0") || !Object.entries(files).every(isFile)) throw new Error();
  return { scene, files: { ...files } };
}

/** @param {string} code */
export function fromLink(code) {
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

/**
 * Returns the files of a pack, which may lie in a folder of the zip, and the names of those that cannot be in one.
 * @param {Uint8Array} bytes
 * @param {string[]} present
 */
export function unzip(bytes, present) {
  const [files, skipped] = [/** @type {Record<string, string>} */ ({}), /** @type {string[]} */ ([])];
  const pathOf = (/** @type {string} */ name) =>
    name.replaceAll("\\", "/").replace(/^(.*?\/)??(?=(scripts|behaviours|scenes)\/)/, "");
  let room = MOST_LINKED_BYTES;
  const filter = (/** @type {{ name: string, originalSize: number }} */ { name, originalSize }) => {
    if (/(^|\/)(\.|__MACOSX)|\/$/.test(name)) return false;
    if (faultOf(pathOf(name), present)) return !skipped.push(name);
    room -= originalSize;
    if (room < 0) throw new Error(`its files are over ${MOST_LINKED_BYTES >> 20} MB`);
    return true;
  };
  const decoder = new TextDecoder("utf-8", { fatal: true });
  for (const [name, contents] of Object.entries(unzipSync(bytes, { filter }))) {
    try {
      files[pathOf(name)] = decoder.decode(contents);
    } catch {
      throw new Error(`${name} is not UTF-8 text`);
    }
  }
  if (Object.keys(files).length === 0) throw new Error("it has no folder scripts, behaviours or scenes");
  return { files, skipped };
}
