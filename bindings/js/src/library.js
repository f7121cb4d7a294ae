// Loads the C library, and calls it.
import { MoonsteerError } from "./error.js";
import { enums, functions, instantiate } from "./generated.js";
import { layoutOf } from "./layout.js";
import { Reader } from "./reading.js";
import { readWasm } from "./wasm.js";
import { Writer } from "./writing.js";

/** @import { Instance } from "./generated.js" */
/** @import { ErrorCode } from "./types.js" */

/** @type {Promise<Library> | undefined} */
let shared;

export class Library {
  /** @type {string | undefined} */
  #crash;

  /** The one that new simulations share. After a crash that is a fresh one. */
  static load() {
    shared ??= readWasm()
      .then(async (wasmBinary) => new Library(await instantiate({ wasmBinary })))
      .catch((error) => {
        shared = undefined;
        throw error;
      });
    return shared;
  }

  /** @param {Instance} instance */
  constructor(instance) {
    this.instance = instance;
  }

  get hasCrashed() {
    return this.#crash !== undefined;
  }

  /**
   * Calls `moonsteer_NAME`, and returns its answer or throws its error.
   * @param {string} name
   * @param {...unknown} values
   * @returns {any}
   */
  call(name, ...values) {
    return this.callAndRead(name, values, (reader, type, at) => reader.read(type, at));
  }

  /**
   * @template Answer
   * @param {string} name
   * @param {unknown[]} values
   * @param {(reader: Reader, type: string, at: number) => Answer} read
   */
  callAndRead(name, values, read) {
    if (this.#crash) throw new MoonsteerError("Panicked", this.#crash);
    const [parameters, writer] = [functions[name], new Writer(this.instance)];
    const answer = parameters.find((it) => it.name === "out")?.type.slice(0, -1);
    try {
      const out = answer ? writer.allocate(layoutOf(answer).size) : 0;
      const passed = parameters.map((it, index) =>
        it.name === "out" ? out : writer.argument(it.type, values[index], it.name),
      );
      const status = this.#enter(name, passed);
      const reader = new Reader(this.instance.HEAPU8);
      if (status === 0) return /** @type {Answer} */ (answer && read(reader, answer, out));
      const message = reader.text(this.instance._moonsteer_last_error() >>> 0);
      throw new MoonsteerError(/** @type {ErrorCode} */ (enums.Status[status]), message, this.call("last_diagnostics"));
    } finally {
      if (!this.#crash) writer.release();
    }
  }

  /**
   * @param {string} name
   * @param {(number | bigint)[]} passed
   */
  #enter(name, passed) {
    try {
      return this.instance[`_moonsteer_${name}`](...passed);
    } catch (cause) {
      // The engine ran out of stack or of memory, in the middle of anything.
      this.#crash = `the WebAssembly module has stopped, so build the simulation again: ${cause}`;
      shared = undefined;
      throw new MoonsteerError("Panicked", this.#crash);
    }
  }
}
