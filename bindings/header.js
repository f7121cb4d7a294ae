// Reads moonsteer.h, so that the bindings' declarations cannot differ from the library's.
import { readFileSync } from "node:fs";

/**
 * A type is C's, less `const`, its tag and the prefix `Moonsteer`.
 * @typedef {{ name: string, type: string }} Member
 * @typedef {{ enums: Record<string, string[]>, structs: Record<string, Member[]>, handles: string[],
 *   functions: Record<string, Member[]>, fingerprint: number }} Interface
 */

/** @param {string} name In snake case. */
export const pascalCase = (name) => name.toLowerCase().replace(/(?:^|_)(.)/g, (_, first) => first.toUpperCase());

/**
 * @param {string} declarations
 * @returns {Member[]}
 */
function members(declarations) {
  const each = declarations.replace(/\b(const|struct|enum) |Moonsteer/g, "").matchAll(/(\w+) (\**)(\w+)/g);
  return [...each].map(([, type, stars, name]) => ({ name, type: type + stars }));
}

/** @returns {Interface} */
export function readHeader() {
  const path = new URL("../crates/moonsteer_c/include/moonsteer.h", import.meta.url);
  const text = readFileSync(path, "utf8").replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
  /**
   * @template T
   * @param {RegExp} pattern It catches a name and a body.
   * @param {(body: string, name: string) => T} read
   */
  const all = (pattern, read) =>
    Object.fromEntries([...text.matchAll(pattern)].map(([, name, body]) => [name, read(body, name)]));
  const variants = (/** @type {string} */ body, /** @type {string} */ name) =>
    [...body.matchAll(/MOONSTEER_(\w+)/g)].map(([, variant]) => pascalCase(variant).slice(name.length));
  return {
    enums: all(/typedef enum Moonsteer(\w+) \{(.*?)\}/gs, variants),
    structs: all(/typedef struct Moonsteer(\w+) \{(.*?)\}/gs, members),
    handles: Object.keys(all(/typedef struct Moonsteer(\w+) (Moonsteer\w+);/g, String)),
    functions: all(/MoonsteerStatus moonsteer_(\w+)\((.*?)\);/gs, members),
    fingerprint: Number(text.match(/#define MOONSTEER_INTERFACE (\d+)/)?.[1]),
  };
}
