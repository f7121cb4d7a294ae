// The flock of docs/performance.md, in the package and in Yuka. Its arguments are the package's folder, and a driver
// for Yuka that takes `N steps repeats` and ends its line with nanoseconds for each agent-step.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [COUNT, WARM_UP, TIMED, TARGET] = [10_000, 10, 60, 10];
const [folder, driver] = process.argv.slice(2);
/** @type {typeof import("./src/index.js")} */
const { Simulation } = await import(pathToFileURL(resolve(folder, "moonsteer.js")).href);
const pack = {
  "behaviours/bird.ron": '(script: "bird", vehicle: (max_speed: 4, max_force: 8))',
  "scripts/brains/bird.lua": `return brain {
    steer = blend { { "separation", radius = 5, weight = 2 }, { "alignment", radius = 5 }, { "cohesion", radius = 5 } },
  }`,
};

async function ours() {
  const side = Math.sqrt(COUNT / 0.1);
  const builder = Simulation.builder().packFromMemory("flock", pack);
  const sim = await builder.bounds({ min: [0, 0], max: [side, side], edge: "Wrap" }).build();
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  for (let bird = 0; bird < COUNT; bird++) {
    const [position, angle] = [[random() * side, random() * side], random() * 2 * Math.PI];
    sim.spawnWith({ behaviour: "bird", position, velocity: [2 * Math.cos(angle), 2 * Math.sin(angle)] });
  }
  const run = (/** @type {number} */ steps) => {
    for (let step = 0; step < steps; step++) sim.step();
  };
  run(WARM_UP);
  const began = process.cpuUsage();
  run(TIMED);
  const { user, system } = process.cpuUsage(began);
  if (sim.telemetry().scriptErrors > 0) throw new Error("a script failed");
  sim.free();
  return ((user + system) * 1000) / (COUNT * TIMED);
}

function yuka() {
  const line = execFileSync(process.execPath, [driver, ...[COUNT, TIMED, 1].map(String)], { encoding: "utf8" });
  return Number(line.trim().split(" ").pop());
}

let [ourBest, theirBest] = [Infinity, Infinity];
for (let round = 0; round < 3; round++) {
  [ourBest, theirBest] = [Math.min(ourBest, await ours()), Math.min(theirBest, yuka())];
}
const ratio = theirBest / ourBest;
console.log(`moonsteer ${ourBest.toFixed(0)} ns, Yuka ${theirBest.toFixed(0)} ns: ${ratio.toFixed(1)} times as fast`);
if (!(ratio >= TARGET)) process.exitCode = 1;
