// The page's end of the worker, which it replaces if that stops answering.

/** @import { Work } from "./work.js" */

/** Scripts are metered, so only a huge scene takes this long. */
const PATIENCE = 20_000;
/** An edit is loaded once typing has paused for this long. */
const PAUSE = 250;

export class Runner {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Record<string, string | null>} */
  #edits = {};
  #lastEdit = 0;
  /** The same files would only stop it again. */
  #waitsForEdit = false;
  #work;
  #hear;

  /**
   * @param {Work} work
   * @param {{ saved(files: Record<string, string | null>): void, stopped(why: string): void }} hear
   */
  constructor(work, hear) {
    this.#work = work;
    this.#hear = hear;
  }

  /** Whether there are edits that the simulation has not had. */
  get isBehind() {
    return Object.keys(this.#edits).length > 0;
  }

  /** @param {string} path */
  noteEdit(path) {
    this.#edits[path] = this.#work.files[path] ?? null;
    [this.#lastEdit, this.#waitsForEdit] = [performance.now(), false];
  }

  /**
   * @param {string} request
   * @returns {Promise<ArrayBuffer>}
   */
  async ask(request) {
    if (this.#waitsForEdit) throw new Error("stopped");
    const open = this.#worker ? undefined : this.#work;
    // A command such as Save must act on the files as they are shown.
    const isDue = performance.now() - this.#lastEdit > PAUSE || JSON.parse(request).commands.length > 0;
    const edits = !open && this.isBehind && isDue ? this.#edits : undefined;
    if (open || edits) this.#edits = {};
    this.#worker ??= new Worker("worker.js", { type: "module" });
    const { frame, saved, failure } = await this.#exchange(this.#worker, { open, edits, request });
    if (failure) {
      this.#worker.terminate();
      [this.#worker, this.#waitsForEdit] = [undefined, !this.isBehind];
      this.#hear.stopped(failure);
      throw new Error(failure);
    }
    this.#hear.saved(saved);
    return frame;
  }

  /**
   * @param {Worker} worker
   * @param {import("./worker.js").Errand} errand
   * @returns {Promise<{ frame: ArrayBuffer, saved: Record<string, string | null>, failure?: string }>}
   */
  #exchange(worker, errand) {
    return new Promise((resolve) => {
      const settle = (/** @type {any} */ answer) => {
        clearTimeout(timer);
        resolve(answer);
      };
      const timer = setTimeout(settle, PATIENCE, { failure: `it gave no answer in ${PATIENCE / 1000} seconds` });
      worker.onmessage = ({ data }) => settle(data);
      worker.onerror = ({ message }) => settle({ failure: message ?? "its worker could not be loaded" });
      worker.postMessage(errand);
    });
  }
}
