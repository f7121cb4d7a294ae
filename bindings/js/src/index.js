// What the package exports.
export { Agent } from "./agent.js";
export { BakedLevel } from "./baked_level.js";
export { Builder } from "./builder.js";
export { MoonsteerError } from "./error.js";
export { Simulation, Snapshot } from "./simulation.js";
export * from "./types.js";
export { AgentValue } from "./value.js";
export { setWasm } from "./wasm.js";
