// From C's memory to plain JavaScript.
import { enums, handles, structs } from "./generated.js";
import { isWide, itemOf, layoutOf } from "./layout.js";
import { untag } from "./value.js";

export const NO_AGENT = 2n ** 64n - 1n;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Nothing may be allocated while it is in use, since memory that grows moves. */
export class Reader {
  /** @param {Uint8Array} heap */
  constructor(heap) {
    this.heap = heap;
    this.view = new DataView(heap.buffer);
  }

  /** @param {number} at */
  text(at) {
    return decoder.decode(this.heap.subarray(at, this.heap.indexOf(0, at)));
  }

  /**
   * @param {string} type
   * @param {number} at
   * @returns {any} What the header says that it is.
   */
  read(type, at) {
    const { view } = this;
    if (type === "Value") return untag(this.struct(type, at));
    if (type.startsWith("List")) return this.list(type, at);
    if (type in structs) return this.struct(type, at);
    if (type === "bool") return view.getUint8(at) !== 0;
    if (type === "float") return view.getFloat32(at, true);
    if (type === "double") return view.getFloat64(at, true);
    if (isWide(type)) {
      const whole = view.getBigUint64(at, true);
      if (type === "AgentId" && whole === NO_AGENT) return null;
      return whole <= Number.MAX_SAFE_INTEGER ? Number(whole) : whole;
    }
    const word = view.getUint32(at, true);
    if (type in enums) return enums[type][word];
    if (type === "Text") return word ? this.text(word) : null;
    if (!type.endsWith("*") || handles.includes(type.slice(0, -1))) return word;
    return word ? this.read(type.slice(0, -1), word) : null;
  }

  /**
   * @param {string} type
   * @param {number} at
   * @returns {any}
   */
  struct(type, at) {
    /** @type {Record<string, unknown>} */
    const result = {};
    for (const [name, field] of layoutOf(type).fields) {
      // These are untagged along with whatever holds them, which needs their names.
      result[name] =
        type === "Value" && name === "items"
          ? this.list(field.type, at + field.offset, (item) => this.struct(type, item))
          : this.read(field.type, at + field.offset);
    }
    return result;
  }

  /**
   * Where a list's items are, and how many.
   * @param {number} at
   */
  span(at) {
    return [this.view.getUint32(at, true), this.view.getUint32(at + 4, true)];
  }

  /**
   * @param {string} type
   * @param {number} at
   * @param {(at: number) => unknown} [readItem]
   */
  list(type, at, readItem) {
    const [item, [start, count]] = [itemOf(type) ?? "", this.span(at)];
    if (item === "uint8_t") return this.heap.slice(start, start + count);
    const { size } = layoutOf(item);
    const read = readItem ?? ((/** @type {number} */ at) => this.read(item, at));
    return Array.from({ length: count }, (_, index) => read(start + index * size));
  }
}
