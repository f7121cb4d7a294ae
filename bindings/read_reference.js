// Reads what the playground's editor completes and explains: Lua from the type definitions, and RON from the manual.
import { readFileSync } from "node:fs";

/** @import { Reference, Word } from "./playground/assistance.js" */

const read = (/** @type {string} */ path) => readFileSync(path, "utf8").replaceAll("\r", "");
const plain = (/** @type {string} */ text) =>
  text
    .replaceAll(/\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replaceAll(/[`*]/g, "")
    .trim();

/** A type ends at the first space that is outside brackets, and does not follow a colon or a comma. */
function splitType(/** @type {string} */ text) {
  let depth = 0;
  const end = [...text].findIndex((letter, at) => {
    depth += Number("(<{".includes(letter)) - Number(")>}".includes(letter));
    return letter === " " && depth === 0 && !":,".includes(text[at - 1]);
  });
  return end < 0 ? [text, ""] : [text.slice(0, end), text.slice(end + 1)];
}

/** @returns {Reference} */
function lua() {
  /** @type {Reference} */
  const reference = { globals: [] };
  for (const block of read("types/moonsteer.lua").split("\n\n")) {
    const owner = block.match(/^---@class (\w+)/m)?.[1];
    const fields = [...block.matchAll(/^---@field (?:public )?(\w+) (.*)/gm)].map(([, label, rest]) => {
      const [detail, info] = splitType(rest);
      return { label, detail, info: plain(info) };
    });
    if (owner) reference[owner] = fields;
    const [, label, detail = ""] = block.match(/^function (\w+)(\(.*\))/m) ?? block.match(/^(\w+) = /m) ?? [];
    const info = plain([...block.matchAll(/^---([^@].*)/gm)].map((it) => it[1]).join(" "));
    if (label) reference.globals.push({ label, detail, info });
  }
  return reference;
}

/**
 * Each name in the first cell of a table's row is explained by the last cell.
 * @param {string} page
 * @returns {Word[]}
 */
function tableRows(page) {
  const rows = [...read(page).matchAll(/^\| (`.*) \|\n(?!\|-)/gm)].map(([, row]) => row.split(" | "));
  return rows.flatMap(([first, ...rest]) =>
    [...first.matchAll(/`(\w+)([^`]*)`/g)].map(([, label, inside]) => ({
      label,
      detail: inside || (rest.length > 1 ? `(${plain(rest[0])})` : ""),
      info: plain(rest.at(-1) ?? ""),
    })),
  );
}

/** @returns {Reference} */
export function readReference() {
  return { ...lua(), behaviours: tableRows("docs/behaviours.md"), scenes: tableRows("docs/scenes.md") };
}
