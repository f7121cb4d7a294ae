/** @import { Diagnostic, ErrorCode } from "./types.js" */

/** Why a call was refused. The simulation is then as it was before, unless the code is `Panicked`. */
export class MoonsteerError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   * @param {Diagnostic[]} [diagnostics] The faults in files, if the code is `Files`.
   */
  constructor(code, message, diagnostics = []) {
    super(message);
    this.name = "MoonsteerError";
    this.code = code;
    this.diagnostics = diagnostics;
  }
}

/**
 * @param {string} name
 * @param {string} wanted
 */
export const mustBe = (name, wanted) => new MoonsteerError("BadArgument", `\`${name}\` must be ${wanted}`);
