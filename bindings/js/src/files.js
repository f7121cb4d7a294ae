import { mustBe } from "./error.js";

/**
 * As the C interface lists them.
 * @param {import("./types.js").Files} files
 */
export function listFiles(files) {
  if (Object.prototype.toString.call(files) !== "[object Object]") throw mustBe("files", "an object, by path");
  return Object.entries(files).map(([path, bytes]) => ({ path, bytes: bytes ?? null }));
}
