// Something in the library's memory, which is freed by hand or else once it is garbage.
import { MoonsteerError } from "./error.js";

/** @import { Library } from "./library.js" */

/** @type {FinalizationRegistry<() => void>} */
const forgotten = new FinalizationRegistry((free) => free());

/**
 * It is made apart from the handle, which it must not keep alive.
 * @param {Library} library
 * @param {string} freer
 * @param {number} pointer
 */
const freeing = (library, freer, pointer) => () => void (library.hasCrashed || library.call(freer, pointer));

export class Handle {
  #pointer;
  #free;

  /**
   * @param {Library} library
   * @param {number} pointer
   * @param {string} freer The name of the function that frees it.
   * @param {unknown} [kept] Lives as long as it does.
   */
  constructor(library, pointer, freer, kept) {
    this.library = library;
    this.kept = kept;
    this.#pointer = pointer;
    this.#free = freeing(library, freer, pointer);
    forgotten.register(this, this.#free, this);
  }

  get pointer() {
    if (!this.#pointer) throw new MoonsteerError("BadArgument", "it has been freed");
    return this.#pointer;
  }

  /**
   * @param {string} name
   * @param {...unknown} values
   */
  call(name, ...values) {
    return this.library.call(name, this.pointer, ...values);
  }

  free() {
    if (this.#pointer) this.#free();
    this.#pointer = 0;
    forgotten.unregister(this);
  }
}
