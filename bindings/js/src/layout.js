// Where C puts things, in 32-bit WebAssembly.
import { structs } from "./generated.js";

/** @typedef {{ size: number, align: number, fields: Map<string, { type: string, offset: number }> }} Layout */

/** @type {Record<string, number>} */
const SIZES = { bool: 1, uint8_t: 1, uint16_t: 2, uint64_t: 8, double: 8 };
/** @type {Map<string, Layout>} */
const known = new Map();

/** @param {string} type */
export const isWide = (type) => type === "uint64_t" || type.endsWith("Id");

/** @param {string} name */
const camelCase = (name) => name.replace(/_(.)/g, (_, first) => first.toUpperCase());

/**
 * A struct's fields have their names in JavaScript.
 * @param {string} type
 * @returns {Layout}
 */
export function layoutOf(type) {
  let layout = known.get(type);
  if (layout) return layout;
  const size = type in structs ? 0 : isWide(type) ? 8 : (SIZES[type] ?? 4);
  layout = { size, align: Math.max(size, 1), fields: new Map() };
  for (const member of structs[type] ?? []) {
    const { size, align } = layoutOf(member.type);
    const offset = Math.ceil(layout.size / align) * align;
    layout.fields.set(camelCase(member.name), { type: member.type, offset });
    [layout.size, layout.align] = [offset + size, Math.max(layout.align, align)];
  }
  layout.size = Math.ceil(layout.size / layout.align) * layout.align;
  known.set(type, layout);
  return layout;
}

/**
 * What a list holds, or `undefined` if the type is no list.
 * @param {string} type
 */
export const itemOf = (type) => (type.startsWith("List") ? structs[type][0].type.slice(0, -1) : undefined);
