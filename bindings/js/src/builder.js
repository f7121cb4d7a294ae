import { functionCallback, recipeCallback, register } from "./callbacks.js";
import { listFiles } from "./files.js";
import { Handle } from "./handle.js";
import { Library } from "./library.js";
import { Fields } from "./value.js";

/** @import { Callback } from "./callbacks.js" */
/** @import { Bounds, Comparison, Diagnostic, Files, GridMap, HostFunction, Level, Limits } from "./types.js" */
/** @import { Power, Recipe, Space, Value, Whole } from "./types.js" */

/**
 * Sets up a simulation. Mistakes show when it is built, which can be done more than once.
 * @template Built
 */
export class Builder {
  /** @type {((builder: Handle, kept: Callback[]) => void)[]} */
  #steps = [];
  #wrap;

  /**
   * @internal
   * @param {(handle: Handle) => Built} wrap
   */
  constructor(wrap) {
    this.#wrap = wrap;
  }

  /**
   * @param {string} name
   * @param {...unknown} values
   */
  #add(name, ...values) {
    this.#steps.push((builder) => builder.call(`builder_${name}`, ...values));
    return this;
  }

  /**
   * @param {string} name
   * @param {unknown[]} values
   * @param {(library: Library) => Callback} make
   */
  #addCallback(name, values, make) {
    this.#steps.push((builder, kept) => {
      kept.push(make(builder.library));
      builder.call(`builder_${name}`, ...values, ...register(builder.library, kept[kept.length - 1]));
    });
    return this;
  }

  /**
   * Adds a pack. Its files win over those of earlier ones.
   * @param {string} name
   * @param {Files} files
   */
  packFromMemory(name, files) {
    return this.#add("pack_from_memory", name, listFiles(files));
  }

  /**
   * Starts from a built-in scene. It grants no power.
   * @param {string} name
   */
  scene(name) {
    return this.#add("scene", name);
  }

  /**
   * The scene is the file `name` among `files`, which also hold any map or level that it names.
   * @param {string} name
   * @param {Files} files
   */
  sceneFromMemory(name, files) {
    return this.#add("scene_from_memory", name, listFiles(files));
  }

  /**
   * Lays one value, written in RON, over every pack.
   * @param {string} path
   * @param {string | number | boolean} value
   */
  set(path, value) {
    return this.#add("set", path, String(value));
  }

  /** @param {Whole} seed */
  seed(seed) {
    return this.#add("seed", seed);
  }

  /**
   * Seconds in a step.
   * @param {number} dt
   */
  dt(dt) {
    return this.#add("dt", dt);
  }

  /**
   * Whether scripts' functions are run for many agents at once.
   * @param {boolean} compiles
   */
  compile(compiles) {
    return this.#add("compile", compiles);
  }

  /** @param {Space} space */
  space(space) {
    return this.#add("space", space);
  }

  /** @param {Bounds} bounds */
  bounds(bounds) {
    return this.#add("bounds", bounds);
  }

  /** @param {GridMap} map */
  map(map) {
    return this.#add("map", map);
  }

  /** @param {Level} level */
  level(level) {
    return this.#add("level", level);
  }

  /** @param {Power} power */
  allow(power) {
    return this.#add("allow", power);
  }

  /**
   * Those that are left out have their defaults.
   * @param {Limits} limits
   */
  limits(limits) {
    this.#steps.push((it) => it.call("builder_limits", { ...it.library.call("default_limits"), ...limits }));
    return this;
  }

  /**
   * Adds a recipe, which may run more than once in a step and should only read. To throw is an error of that entry.
   * @param {string} name
   * @param {Record<string, Value>} params
   * @param {Recipe} recipe
   */
  recipe(name, params, recipe) {
    return this.#addCallback("recipe", [name, new Fields(params)], (library) => recipeCallback(library, recipe));
  }

  /**
   * Adds a function that scripts call as `host.NAME(…)`, under a recipe's rules.
   * @param {string} name
   * @param {HostFunction} body
   */
  function(name, body) {
    return this.#addCallback("function", [name], (library) => functionCallback(library, body));
  }

  /**
   * @param {string} last
   * @param {...unknown} values
   */
  async #finish(last, ...values) {
    const [steps, library] = [[...this.#steps], await Library.load()];
    const builder = new Handle(library, library.call("builder_new"), "builder_free");
    /** @type {Callback[]} */
    const kept = [];
    try {
      for (const step of steps) step(builder, kept);
      return { library, answer: builder.call(last, ...values), kept };
    } finally {
      builder.free();
    }
  }

  /**
   * Every error and warning in the packs.
   * @returns {Promise<Diagnostic[]>}
   */
  async check() {
    return (await this.#finish("builder_check")).answer;
  }

  /**
   * Plays a whole recording, with these packs and values on top of its own, and checks every step.
   * @param {Uint8Array | ArrayBuffer} recording
   * @returns {Promise<Comparison>}
   */
  async replay(recording) {
    return (await this.#finish("builder_replay", recording)).answer;
  }

  /**
   * Finds the first difference between two recordings, two saves, or one of each.
   * @param {Uint8Array | ArrayBuffer} first
   * @param {Uint8Array | ArrayBuffer} second
   * @returns {Promise<Comparison>}
   */
  async diff(first, second) {
    return (await this.#finish("builder_diff", first, second)).answer;
  }

  async build() {
    const { library, answer, kept } = await this.#finish("builder_build");
    return this.#wrap(new Handle(library, answer, "free", kept));
  }
}
