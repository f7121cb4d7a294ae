// Talks to the simulation: each request carries commands, and is answered with one frame.
import { readFrame } from "./frame.js";

/** @import { Frame } from "./frame.js" */
/** @typedef {{ do: string, [key: string]: unknown }} Command */

/** Of each of these, only the latest matters. */
const CONTINUOUS = ["set", "move", "aim", "rewind", "place"];

/** A command that is suspended still takes requests, and answers none. This many milliseconds show that. */
const PATIENCE = 5000;

/** What this tab is looking at, which is all that the simulation need fill in. */
export const interest = { tuned: "", panel: "tune", filter: "", file: "", text: "" };

/** @param {string} body */
async function askServer(body) {
  const [headers, signal] = [{ "content-type": "application/json" }, AbortSignal.timeout(PATIENCE)];
  const response = await fetch("api", { method: "POST", headers, body, signal });
  if (!response.ok) throw new Error(response.statusText);
  return response.arrayBuffer();
}

/**
 * How a request reaches the simulation, who else sees each frame, and what shows a file. The playground sets all three.
 * @type {{ ask: (request: string) => Promise<ArrayBuffer>, overhear: (frame: Frame) => void,
 *   showCode?: (file: string, line: number | null) => void }}
 */
export const line = { ask: askServer, overhear: () => {} };

/** @type {Command[]} */
let waiting = [];
/** @type {Command[]} */
let underWay = [];

/** @param {Command} command */
export function send(command) {
  const replaces = (/** @type {Command} */ earlier) =>
    CONTINUOUS.includes(command.do) && ["do", "id", "path", "fixture"].every((key) => earlier[key] === command[key]);
  waiting = [...waiting.filter((earlier) => !replaces(earlier)), command];
}

/**
 * Whether the frame in hand is older than such a command, so that a control should not go by it yet.
 * @param {Command} like
 */
export function isPending(like) {
  return [...waiting, ...underWay].some((command) => Object.keys(like).every((key) => command[key] === like[key]));
}

/**
 * @param {Frame | null} last
 * @returns {Promise<Frame>}
 */
export async function fetchFrame(last) {
  underWay = waiting.splice(0);
  const versions = { world: last?.world.version, edition: last?.catalogue.edition, plots: last?.plots.version };
  const body = JSON.stringify({ commands: underWay, ...versions, ...interest });
  try {
    const frame = readFrame(await line.ask(body), last);
    line.overhear(frame);
    return frame;
  } finally {
    underWay = [];
  }
}
