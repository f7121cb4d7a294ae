// Work that leaves the page or comes into it: links and zips.
import { find, make, part, plural } from "../../src/inspector/page/dom.js";
import { adopt, cameByLink, clashes, forget } from "./storage.js";
import { linkTo, unzip, zip } from "./work.js";

/** @import { Work } from "./work.js" */

const MOST_NAMED = 8;

/** @param {string[]} paths */
const mayReplace = (paths) =>
  paths.length === 0 ||
  confirm(`Replace ${plural(paths.length, "file")} of yours? ${paths.slice(0, MOST_NAMED).join(", ")}`);

/**
 * @param {Work} work
 * @param {{ tell(text: string): void, write(files: Record<string, string>): void, saveFirst(): Promise<string> }} pane
 * `saveFirst` gives a remark if something is left unsaved.
 */
export function wireSharing(work, { tell, write, saveFirst }) {
  part("share").onclick = async () => {
    const [remark, link] = [await saveFirst(), linkTo(work)];
    if (!link) return tell("This is too much for a link. Download it instead.");
    try {
      await navigator.clipboard.writeText(link);
      tell(`The link is copied. It holds all the files.${remark}`);
    } catch {
      prompt(`Copy this link. It holds all the files.${remark}`, link);
    }
  };
  part("download").onclick = async () => {
    tell(await saveFirst());
    const href = URL.createObjectURL(zip(work));
    make("a", { href, download: "pack.zip" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const chooser = find("zip", HTMLInputElement);
  part("import").onclick = () => chooser.click();
  chooser.onchange = async () => {
    const file = chooser.files?.[0];
    if (!file) return;
    try {
      const { files, skipped } = unzip(new Uint8Array(await file.arrayBuffer()), Object.keys(work.files));
      if (!mayReplace(Object.keys(files).filter((path) => (work.files[path] ?? files[path]) !== files[path]))) return;
      write(files);
      const rest = skipped.length > 0 ? ` Left out: ${skipped.slice(0, MOST_NAMED).join(", ")}.` : "";
      tell(`Imported ${plural(Object.keys(files).length, "file")}.${rest}`);
    } catch (error) {
      tell(`Cannot import ${file.name}: ${error instanceof Error ? error.message : error}.`);
    } finally {
      chooser.value = "";
    }
  };
  part("by-link").hidden = !cameByLink;
  part("keep").onclick = () => {
    if (!mayReplace(clashes(work))) return;
    if (adopt(work)) location.href = location.href.split("#")[0];
    else tell("This browser will not keep it. Download it instead.");
  };
  part("start-again").onclick = () => {
    if (!confirm("Throw away your changes?")) return;
    forget();
    location.reload();
  };
}
