// Lets the library call a game's recipes and functions.
import { MoonsteerError, mustBe } from "./error.js";
import { Reader } from "./reading.js";
import { Writer } from "./writing.js";

/** @import { Library } from "./library.js" */
/** @import { HostFunction, Recipe } from "./types.js" */
/** @typedef {(writer: Writer, input: number, output: number) => void} Callback */

/**
 * By the context that the library hands back. Each simulation keeps its own alive.
 * @type {Map<number, WeakRef<Callback>>}
 */
const callbacks = new Map();
/** @type {FinalizationRegistry<number>} */
const gone = new FinalizationRegistry((context) => callbacks.delete(context));
let lastContext = 0;
/** @type {WeakMap<Library, number>} */
const entries = new WeakMap();

/** @param {Library} library */
function makeEntry({ instance }) {
  // What a callback answers must outlast its return, so it is released by the next.
  let previous = new Writer(instance);
  return instance.addFunction((context, input, output) => {
    const writer = new Writer(instance);
    try {
      callbacks.get(context)?.deref()?.(writer, input >>> 0, output >>> 0);
      return 0;
    } catch (error) {
      const reason = error instanceof Error ? error.message : typeof error === "string" ? error : "it threw";
      return Number(writer.argument("Text", String(reason).replaceAll("\0", " "), "reason"));
    } finally {
      previous.release();
      previous = writer;
    }
  }, "iiii");
}

/**
 * The function pointer and the context that stand for `callback`.
 * @param {Library} library
 * @param {Callback} callback
 */
export function register(library, callback) {
  callbacks.set(++lastContext, new WeakRef(callback));
  gone.register(callback, lastContext);
  entries.set(library, entries.get(library) ?? makeEntry(library));
  return [entries.get(library), lastContext];
}

/**
 * @param {Library} library
 * @param {HostFunction} body
 * @returns {Callback}
 */
export const functionCallback = (library, body) => (writer, values, result) => {
  writer.write("Value", result, body(...new Reader(library.instance.HEAPU8).read("ListValue", values)), "result");
};

/**
 * @param {Library} library
 * @param {Recipe} recipe
 * @returns {Callback}
 */
export const recipeCallback = (library, recipe) => (writer, situation, desire) => {
  let isOver = false;
  const asking =
    (/** @type {string} */ name) =>
    (/** @type {unknown[]} */ ...values) => {
      if (isOver) throw new MoonsteerError("BadArgument", "a situation lasts for one call");
      return library.call(`situation_${name}`, situation, ...values);
    };
  const [param, memory, target, neighbours] = ["param", "memory", "target", "neighbours"].map(asking);
  try {
    const wish = recipe({ ...asking("subject")(), param, memory, target, neighbours });
    if (wish && !wish.velocity) throw mustBe("desire", "{ velocity } or null, and not a promise");
    writer.write("Desire", desire, wish ?? { urgency: 0 }, "desire");
  } finally {
    isOver = true;
  }
};
