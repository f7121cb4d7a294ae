// Finds the WebAssembly file.
import { MoonsteerError } from "./error.js";

/** @type {string | URL | ArrayBuffer | Uint8Array | undefined} */
let chosen;

/**
 * Says where `moonsteer.wasm` is, or gives its bytes. Call it before the first simulation is built. Without it, the
 * file is looked for beside the script, which is wrong once a bundler has moved that.
 * @param {string | URL | ArrayBuffer | Uint8Array} source An address, or in Node a path.
 */
export function setWasm(source) {
  chosen = source;
}

/**
 * @param {string | URL} place
 * @returns {Promise<ArrayBuffer | Uint8Array>}
 */
async function read(place) {
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("node:fs");
  if (files && !/^(https?|data|blob):/.test(`${place}`)) {
    return files.readFileSync(`${place}`.startsWith("file:") ? new URL(place) : place);
  }
  const response = await fetch(place);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

export async function readWasm() {
  try {
    const source = chosen ?? new URL("moonsteer.wasm", import.meta.url);
    const bytes = new Uint8Array(typeof source === "string" || source instanceof URL ? await read(source) : source);
    // A development server answers an unknown address with its front page.
    if (String.fromCharCode(...bytes.subarray(0, 4)) !== "\0asm") throw new Error("it is not WebAssembly");
    return bytes;
  } catch (cause) {
    throw new MoonsteerError("Io", `cannot load moonsteer.wasm: ${cause}; say where it is with \`setWasm\``);
  }
}
