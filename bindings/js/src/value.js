// Between JavaScript's values, and the C interface's `Value`.
import { mustBe } from "./error.js";

/** @import { Value, Vec3 } from "./types.js" */
/**
 * @typedef {{ kind: string, name?: string, number?: number, boolean?: boolean, text?: string, vector?: unknown,
 *   agent?: number, items?: Tagged[] }} Tagged
 */

/** More than the simulation allows. An object that holds itself stops here. */
const MOST_DEPTH = 10;

/** An agent, where a bare id would be taken for a number. */
export class AgentValue {
  /** @param {number} id */
  constructor(id) {
    this.id = id;
  }
}

/** @param {object} value */
const isVector = (value) =>
  ["x,y", "x,y,z"].includes(String(Object.keys(value).sort())) &&
  Object.values(value).every((part) => typeof part === "number");

/**
 * @param {unknown} value
 * @param {boolean} [isRecord] It is one even if its keys are a vector's.
 * @returns {Tagged}
 */
export function tag(value, isRecord = false, depth = MOST_DEPTH) {
  if (value === null || value === undefined) return { kind: "Nil" };
  if (typeof value === "number") return { kind: "Number", number: value };
  if (typeof value === "boolean") return { kind: "Bool", boolean: value };
  if (typeof value === "string") return { kind: "Text", text: value };
  if (value instanceof AgentValue) return { kind: "Agent", agent: value.id };
  if (depth === 0) throw mustBe("value", "nested less deeply");
  if (Array.isArray(value)) return { kind: "List", items: Array.from(value, (item) => tag(item, false, depth - 1)) };
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw mustBe("value", "a number, boolean, string, vector, agent, array or plain object");
  }
  if (!isRecord && isVector(value)) return { kind: "Vector", vector: value };
  const items = Object.entries(value).map(([name, item]) => ({ name, ...tag(item, false, depth - 1) }));
  return { kind: "Record", items };
}

/**
 * @param {Required<Tagged>} tagged
 * @returns {Value}
 */
export function untag({ kind, number, boolean, text, vector, agent, items: tagged }) {
  const items = /** @type {Required<Tagged>[]} */ (tagged);
  if (kind === "Number") return number;
  if (kind === "Bool") return boolean;
  if (kind === "Text") return text;
  if (kind === "Vector") return /** @type {Vec3} */ (vector);
  if (kind === "Agent") return new AgentValue(agent);
  if (kind === "List") return items.map(untag);
  return kind === "Record" ? Object.fromEntries(items.map((item) => [item.name, untag(item)])) : null;
}

/** A record, even if its keys are a vector's. */
export class Fields {
  /** @param {object | undefined} fields */
  constructor(fields) {
    this.fields = fields;
  }
}
