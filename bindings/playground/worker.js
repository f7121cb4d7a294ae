// Runs the simulation off the page's thread, with the pack as a folder in memory.
import { Library } from "../js/src/library.js";

/** @import { Work } from "./work.js" */
/** @typedef {{ open?: Work, edits?: Record<string, string | null>, request?: string }} Errand */

const starting = Library.load().then((library) => {
  library.instance.FS.mkdirTree("/pack");
  library.instance.FS.chdir("/pack");
  return { library, playground: library.call("playground_open") };
});

/**
 * @param {Library} library
 * @param {string} folder
 * @returns {[string, string][]}
 */
function filesIn(library, folder) {
  const { FS } = library.instance;
  const paths = FS.readdir(`./${folder}`).flatMap((name) => (name.startsWith(".") ? [] : [folder + name]));
  return paths.flatMap((path) =>
    FS.isDir(FS.stat(path).mode)
      ? filesIn(library, `${path}/`)
      : [[path, new TextDecoder("utf-8", { ignoreBOM: true }).decode(FS.readFile(path))]],
  );
}

/** The files as the page last knew them. @type {Map<string, string>} */
let known = new Map();

/** @param {Errand} errand */
async function carryOut({ open, edits = open?.files, request }) {
  const { library, playground } = await starting;
  const { FS } = library.instance;
  for (const [path, text] of Object.entries(edits ?? {})) {
    if (text !== null) {
      FS.mkdirTree(`/pack/${path}`.replace(/\/[^/]*$/, ""));
      FS.writeFile(path, text);
      known.set(path, text);
    } else if (known.delete(path)) FS.unlink(path);
  }
  if (edits) library.call("playground_reload", playground);
  if (open) library.call("playground_play", playground, open.scene);
  const frame = library.call("playground_answer", playground, request).buffer;
  /** @type {Record<string, string | null>} */
  const saved = {};
  if (JSON.parse(request ?? "").commands.length > 0) {
    const now = new Map(filesIn(library, ""));
    for (const path of [...known.keys(), ...now.keys()])
      if (known.get(path) !== now.get(path)) saved[path] = now.get(path) ?? null;
    known = now;
  }
  return { frame, saved };
}

self.onmessage = ({ data }) =>
  carryOut(data).then(
    (answer) => self.postMessage(answer, { transfer: [answer.frame] }),
    (error) => self.postMessage({ failure: String(error.message ?? error) }),
  );
