// Has Clang parse moonsteer.h, so that the bindings' declarations cannot differ from the library's.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/**
 * A type is C's, less `const`, its tag and the prefix `Moonsteer`.
 * @typedef {{ name: string, type: string }} Member
 * @typedef {{ enums: Record<string, string[]>, structs: Record<string, Member[]>, handles: string[],
 *   functions: Record<string, Member[]>, fingerprint: number }} Interface
 */

/**
 * These are the parts of Clang's syntax tree that are read here.
 * @typedef {{ kind: string, name?: string, type?: { qualType: string }, value?: string, inner?: Node[],
 *   completeDefinition?: boolean }} Node
 */

const INCLUDE = fileURLToPath(new URL("../crates/moonsteer_c/include", import.meta.url));
// A macro is not in the tree, so its value is given to something that is.
const SOURCE = "#include <moonsteer.h>\nconst unsigned fingerprint = MOONSTEER_INTERFACE;";
const TYPE_PREFIX = "Moonsteer";
const FUNCTION_PREFIX = "moonsteer_";
/** The tree is about a megabyte, which is Node's own limit. */
const MOST_OUTPUT_BYTES = 1 << 26;

/** @param {string} name It is in snake case. */
export const pascalCase = (name) => name.toLowerCase().replace(/(?:^|_)(.)/g, (_, first) => first.toUpperCase());

/**
 * @param {Node} node
 * @param {string} kind
 */
const children = (node, kind) => (node.inner ?? []).filter((child) => child.kind === kind);

/**
 * @param {Node} node
 * @returns {string[]}
 */
const literals = (node) => (node.value === undefined ? (node.inner ?? []).flatMap(literals) : [node.value]);

/**
 * @param {Node} declaration
 * @returns {Member}
 */
function member({ name = "", type }) {
  const words = (type?.qualType ?? "").replaceAll("*", " * ").split(" ");
  const bare = words.filter((word) => !["const", "struct", "enum"].includes(word)).join("");
  if (bare.includes("[") || bare.includes("(")) throw new Error(`The bindings cannot lay out \`${name}\`, a ${bare}.`);
  return { name, type: bare.replace(TYPE_PREFIX, "").replace("_Bool", "bool") };
}

/**
 * @param {Node} declaration
 * @param {string} name
 */
function variants(declaration, name) {
  return children(declaration, "EnumConstantDecl").map((constant, place) => {
    const [value] = children(constant, "ConstantExpr").flatMap(literals);
    if (Number(value ?? place) !== place) throw new Error(`The bindings need \`${constant.name}\` to be ${place}.`);
    return pascalCase(constant.name ?? "").slice(TYPE_PREFIX.length + name.length);
  });
}

/**
 * @param {string} compiler It is Clang, or a driver of it such as `emcc`.
 * @returns {Interface}
 */
export function readHeader(compiler) {
  const flags = ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-DMOONSTEER_PLAYGROUND", `-I${INCLUDE}`, "-xc", "-"];
  const options = { input: SOURCE, maxBuffer: MOST_OUTPUT_BYTES };
  /** @type {Node} */
  const unit = JSON.parse(execFileSync(compiler, flags, options).toString());
  /**
   * Returns our own declarations of one kind, each after its name without the prefix.
   * @param {string} kind
   * @param {string} prefix
   * @returns {[string, Node][]}
   */
  const declared = (kind, prefix) =>
    children(unit, kind).flatMap((it) => (it.name?.startsWith(prefix) ? [[it.name.slice(prefix.length), it]] : []));
  const records = declared("RecordDecl", TYPE_PREFIX);
  const defined = records.filter(([, it]) => it.completeDefinition);
  // The others return their answer itself, and each binding declares those by hand.
  const fallible = declared("FunctionDecl", FUNCTION_PREFIX).filter(([, it]) =>
    it.type?.qualType.startsWith("enum MoonsteerStatus ("),
  );
  return {
    enums: Object.fromEntries(declared("EnumDecl", TYPE_PREFIX).map(([name, it]) => [name, variants(it, name)])),
    structs: Object.fromEntries(defined.map(([name, it]) => [name, children(it, "FieldDecl").map(member)])),
    handles: records.filter(([, it]) => !it.completeDefinition).map(([name]) => name),
    functions: Object.fromEntries(fallible.map(([name, it]) => [name, children(it, "ParmVarDecl").map(member)])),
    fingerprint: Number(declared("VarDecl", "fingerprint").flatMap(([, it]) => literals(it))[0]),
  };
}
