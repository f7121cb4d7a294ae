// From plain JavaScript to C's memory. Whatever does not fit its type is refused.
import { MoonsteerError, mustBe } from "./error.js";
import { enums, handles, structs } from "./generated.js";
import { isWide, itemOf, layoutOf } from "./layout.js";
import { Fields, tag } from "./value.js";

/** @import { Instance } from "./generated.js" */

const encoder = new TextEncoder();

/**
 * @param {unknown} value
 * @param {number} bits
 * @param {string} name
 */
function whole(value, bits, name) {
  const number = typeof value === "bigint" || Number.isInteger(value) ? BigInt(/** @type {number} */ (value)) : -1n;
  if (BigInt.asUintN(bits, number) !== number) throw mustBe(name, `a whole number from 0 to 2^${bits} - 1`);
  return number;
}

/**
 * @param {any} value
 * @param {string} name
 */
export function vector(value, name) {
  const [x, y, z = 0] = value?.[Symbol.iterator] ? value : [value?.x, value?.y, value?.z];
  if ([x, y, z].some((part) => typeof part !== "number")) throw mustBe(name, "a vector, as { x, y } or [x, y]");
  return { x, y, z };
}

/** Holds one call's arguments, until it is released. */
export class Writer {
  /** @type {number[]} */
  #blocks = [];
  #view = new DataView(new ArrayBuffer(0));
  #instance;

  /** @param {Instance} instance */
  constructor(instance) {
    this.#instance = instance;
  }

  release() {
    for (const block of this.#blocks.splice(0)) this.#instance._free(block);
  }

  /**
   * Zeroed room.
   * @param {number} size
   */
  allocate(size) {
    const block = size < 2 ** 31 ? this.#instance._calloc(size + 1, 1) >>> 0 : 0;
    if (!block) throw new MoonsteerError("Invalid", `there is no room for ${size} bytes`);
    this.#blocks.push(block);
    return block;
  }

  /** @param {ArrayLike<number>} bytes */
  #copy(bytes) {
    const block = this.allocate(bytes.length);
    this.#instance.HEAPU8.set(bytes, block);
    return block;
  }

  /**
   * What a function is passed for `value`. A struct goes by its address.
   * @param {string} type
   * @param {any} value
   * @param {string} name
   * @returns {number | bigint}
   */
  argument(type, value, name) {
    if (type in structs) {
      const block = this.allocate(layoutOf(type).size);
      this.write(type, block, value, name);
      return block;
    }
    if (type.endsWith("*") && !handles.includes(type.slice(0, -1)) && type !== "void*") {
      if ((value ?? null) === null && type !== "Value*") return 0;
      const block = this.allocate(layoutOf(type.slice(0, -1)).size);
      this.write(type.slice(0, -1), block, value, name);
      return block;
    }
    if (type === "Text") {
      if ((value ?? null) === null) return 0;
      if (typeof value !== "string" || value.includes("\0")) throw mustBe(name, "a string with no zero in it");
      return this.#copy(encoder.encode(value));
    }
    if (type in enums) {
      if (!enums[type].includes(value)) throw mustBe(name, `one of ${enums[type].join(", ")}`);
      return enums[type].indexOf(value);
    }
    if (type === "bool" || type === "float" || type === "double") {
      const wanted = type === "bool" ? "boolean" : "number";
      if (typeof value !== wanted) throw mustBe(name, `a ${wanted}`);
      return Number(value);
    }
    return isWide(type) ? whole(value, 64, name) : Number(whole(value, 8 * layoutOf(type).size, name));
  }

  /**
   * @param {string} type
   * @param {number} at
   * @param {any} value
   * @param {string} name
   */
  write(type, at, value, name) {
    if (type === "Vec3") this.#struct(type, at, vector(value, name), name);
    else if (type === "Value")
      this.#struct(type, at, value instanceof Fields ? tag(value.fields, true) : tag(value), name);
    else if (type.startsWith("List")) this.#list(type, at, value, name);
    else if (type in structs) this.#struct(type, at, value, name);
    else this.#store(type, at, this.argument(type, value, name));
  }

  /**
   * @param {string} type
   * @param {number} at
   * @param {number | bigint} number
   */
  #store(type, at, number) {
    const { buffer } = this.#instance.HEAPU8;
    if (this.#view.buffer !== buffer) this.#view = new DataView(/** @type {ArrayBuffer} */ (buffer));
    if (typeof number === "bigint") this.#view.setBigUint64(at, number, true);
    else if (type === "float") this.#view.setFloat32(at, number, true);
    else if (type === "double") this.#view.setFloat64(at, number, true);
    else if (type === "bool") this.#view.setUint8(at, number);
    else this.#view.setUint32(at, number, true);
  }

  /**
   * @param {string} type
   * @param {number} at
   * @param {unknown} value
   * @param {string} name
   */
  #struct(type, at, value, name) {
    if (typeof value !== "object" || value === null) throw mustBe(name, "an object");
    const { fields } = layoutOf(type);
    for (const [key, item] of Object.entries(value)) {
      const field = fields.get(key);
      if (!field) throw mustBe(key, `one of ${[...fields.keys()].join(", ")}`);
      if (item !== undefined) this.write(field.type, at + field.offset, item, key);
    }
  }

  /**
   * @param {string} type
   * @param {number} at
   * @param {any} items
   * @param {string} name
   * @returns {void}
   */
  #list(type, at, items, name) {
    const item = itemOf(type) ?? "";
    if (item === "uint8_t" && typeof items === "string") return this.#list(type, at, encoder.encode(items), name);
    if (item === "uint8_t" && items instanceof ArrayBuffer) return this.#list(type, at, new Uint8Array(items), name);
    if (!Array.isArray(items) && !ArrayBuffer.isView(items)) throw mustBe(name, "an array");
    const [all, { size }] = [/** @type {number[]} */ (items), layoutOf(item)];
    const start = item === "uint8_t" ? this.#copy(all) : this.allocate(size * all.length);
    for (let index = 0; item !== "uint8_t" && index < all.length; index++) {
      // A value's items are tagged already.
      if (item === "Value") this.#struct(item, start + index * size, all[index], name);
      else this.write(item, start + index * size, all[index], name);
    }
    this.#store("size_t", at, start);
    this.#store("size_t", at + 4, all.length);
  }
}
