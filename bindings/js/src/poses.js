// Poses in bulk, without an object for each.
import { layoutOf } from "./layout.js";

/** @import { Reader } from "./reading.js" */

/**
 * @param {Reader} reader
 * @param {string} _type
 * @param {number} at
 * @returns {import("./types.js").Poses}
 */
export function readPoses(reader, _type, at) {
  const [[start, count], { size, fields }] = [reader.span(at), layoutOf("Pose")];
  const [stride, placeOf] = [size / 4, (/** @type {string} */ name) => (fields.get(name)?.offset ?? 0) / 4];
  const words = new Uint32Array(reader.heap.buffer, start, count * stride);
  const vectors = (/** @type {string} */ name) => {
    const all = new Uint32Array(3 * count);
    for (let to = 0, from = placeOf(name); to < all.length; to += 3, from += stride) {
      all[to] = words[from];
      all[to + 1] = words[from + 1];
      all[to + 2] = words[from + 2];
    }
    return new Float32Array(all.buffer);
  };
  const ids = new Float64Array(count);
  for (let index = 0, from = placeOf("id"); index < count; index++, from += stride) {
    ids[index] = words[from] + words[from + 1] * 2 ** 32;
  }
  return { count, ids, positions: vectors("position"), headings: vectors("heading"), ups: vectors("up") };
}
