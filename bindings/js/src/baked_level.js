import { Handle } from "./handle.js";
import { Library } from "./library.js";

/** @import { Level } from "./types.js" */

/**
 * @internal
 * @type {WeakMap<BakedLevel, Handle>}
 */
export const bakedLevels = new WeakMap();

/** The walkable ground of a level. To bake in a worker, send its bytes. */
export class BakedLevel {
  #handle;

  /**
   * @internal
   * @param {Library} library
   * @param {number} pointer
   */
  constructor(library, pointer) {
    this.#handle = new Handle(library, pointer, "baked_level_free");
    bakedLevels.set(this, this.#handle);
  }

  /** @param {Level} level */
  static async bake(level) {
    const library = await Library.load();
    return new BakedLevel(library, library.call("bake", level));
  }

  /** @param {Uint8Array | ArrayBuffer} bytes The contents of a `.ground` file. */
  static async fromBytes(bytes) {
    const library = await Library.load();
    return new BakedLevel(library, library.call("baked_level_from_bytes", bytes));
  }

  /** @returns {Uint8Array} */
  toBytes() {
    return this.#handle.call("baked_level_to_bytes");
  }

  /** Gives its memory back now, and not when it is garbage. A world that has it as a piece keeps that. */
  free() {
    this.#handle.free();
  }
}
