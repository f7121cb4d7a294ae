// The npm package, as a game has it. PACKAGE names its folder, and MOONSTEER the native command.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

const { AgentValue, BakedLevel, Simulation } = await import(pathToFileURL(join(process.env.PACKAGE, "moonsteer.js")));

function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  const paths = entries.map((it) => join(it.parentPath, it.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path)]));
}
const native = (...args) =>
  JSON.parse(execFileSync(process.env.MOONSTEER, ["run", "--json", ...args], { stdio: ["ignore", "pipe", "ignore"] }));
const run = (sim, steps) => Array.from({ length: steps }, () => sim.step());
const brain = (text) => ({ "behaviours/it.ron": '(script: "it")', "scripts/brains/it.lua": text });
const refuses = (code, message, call) => assert.throws(call, { name: "MoonsteerError", code, message });
const SHIPPED = filesIn("examples/scenes");

test("every shipped scene has its pinned hash", async () => {
  const pinned = readFileSync("tests/fixtures/hashes.txt", "utf8").trim().split("\n");
  assert.equal(pinned.length, Object.keys(SHIPPED).filter((name) => name.endsWith(".ron")).length);
  for (const [name, hash] of pinned.map((line) => line.split(" "))) {
    const scene = String(SHIPPED[`${name}.ron`]);
    const sim = await Simulation.fromScene(scene, SHIPPED);
    run(sim, Number(scene.match(/^\s*\(?steps: ([\d_]+)/m)?.[1].replaceAll("_", "") ?? 600));
    assert.equal(sim.hash(), hash, name);
    sim.free();
  }
});

test("a recording goes from the command to the package and back", async () => {
  const folder = mkdtempSync(join(tmpdir(), "recordings-"));
  const file = join(folder, "a.replay");
  native("busy", "--pack", "tests/fixtures/busy", "--steps", "200", "--record", file);
  assert.deepEqual(await Simulation.builder().replay(readFileSync(file)), { difference: null, notes: [] });
  const play = async (isSlowed) => {
    const sim = await Simulation.builder().build();
    const wolf = sim.spawn("wolf", [0, 0]);
    sim.record();
    run(sim, 70);
    if (isSlowed) sim.setSpeedScale(wolf, 0.5);
    const first = sim.takeRecorded();
    run(sim, 70);
    assert.deepEqual([sim.isRecording(), sim.agent(wolf).obstruction()], [true, { kind: "None", agent: null }]);
    assert.equal(sim.sees([0, 0], [5, 0]), true);
    return Buffer.concat([first, sim.stopRecording()]);
  };
  writeFileSync(file, await play(true));
  assert.deepEqual(JSON.parse(execFileSync(process.env.MOONSTEER, ["replay", file, "--json"])), { same: true });
  const { difference } = await Simulation.builder().diff(await play(true), await play(false));
  assert.deepEqual([difference.step, difference.agent, difference.call], [70, 0, "set_speed_scale"]);
  rmSync(folder, { recursive: true });
});

// The step `games` of `.ci/run` leaves this.
const STRATEGY = "target/c/rts.replay";
test("a recording of a C++ strategy game replays with no difference", { skip: !existsSync(STRATEGY) }, async () => {
  assert.equal((await Simulation.builder().replay(readFileSync(STRATEGY))).difference, null);
});

for (const name of ["busy", "lively", "numbers"]) {
  test(`a save of ${name} goes from the command to the package and back`, async () => {
    const [pack, folder] = [`tests/fixtures/${name}`, mkdtempSync(join(tmpdir(), "saves-"))];
    const [files, save] = [filesIn(pack), join(folder, "save")];
    native(name, "--pack", pack, "--steps", "3", "--save", save);
    const sim = await Simulation.fromScene(String(files[`scenes/${name}.ron`]), files);
    sim.load(readFileSync(save));
    run(sim, 200);
    writeFileSync(save, sim.save());
    const resumed = native(name, "--pack", pack, "--steps", "7", "--resume", save);
    assert.equal(resumed.hash, native(name, "--pack", pack, "--steps", "210").hash);
    rmSync(folder, { recursive: true });
  });
}

test("poses come as typed arrays, and a pack is replaced while it runs", async () => {
  const going = (x) => brain(`return brain { steer = { function() return vec(${x}, 0) end } }`);
  const sim = await Simulation.fromScene('(agents: [(behaviour: "it", count: 3, ring: 5)])', going(2));
  sim.despawn(1);
  run(sim, 60);
  const { count, ids, positions, headings, ups } = sim.poses();
  assert.deepEqual([count, [...ids], [...ups]], [2, [0, 2], [0, 0, 1, 0, 0, 1]]);
  assert.deepEqual([...positions.subarray(3)], Object.values(sim.agent(2).position));
  assert.deepEqual([...headings.subarray(3)], Object.values(sim.agent(2).heading));

  const faultOf = (error) => [error.code, error.diagnostics[0].file, error.diagnostics[0].line];
  assert.throws(
    () => sim.setPack("pack", brain("\n\nreturn brain { end")),
    (error) => !assert.deepEqual(faultOf(error), ["Files", "<pack>/scripts/brains/it.lua", 3]),
  );
  sim.setPack("pack", going(-1));
  run(sim, 60);
  assert.equal(sim.agent(0).velocity.x.toFixed(2), "-1.00");
  assert.equal(sim.drainEvents().at(-1).kind, "Reloaded");
});

test("values, events and callbacks cross whole", async () => {
  const script = `return brain { steer = { "towards" }, on = { poke = function(me, _, value)
    me:emit("echo", host.wrap(value))
    host.wrap(nil)
  end } }`;
  const wrap = (value) => ({ inside: value.list.length ? value : null });
  let escaped;
  const towards = (situation) => {
    escaped = situation;
    const [other] = situation.neighbours(50, "player");
    return other && { velocity: [0, Math.sign(other.position.y - situation.position.y) * situation.param("pace")] };
  };
  const builder = Simulation.builder().packFromMemory("mod", brain(script)).function("wrap", wrap);
  const sim = await builder.recipe("towards", { pace: 3 }, towards).build();
  const id = sim.spawnWith({ behaviour: "it", position: [0, 0], memory: { x: 1, y: 2 }, userData: 2n ** 63n });
  const player = sim.spawn("player", { x: 0, y: 20 });
  const value = { list: [1.5, true, "\ufeffhé 🐺", { x: 1, y: 2, z: 0 }, new AgentValue(player)] };
  sim.send(id, "poke", value);
  run(sim, 60);
  const [echo, failure] = sim.drainEvents();
  assert.deepEqual([echo.kind, echo.agent, echo.name, echo.value], ["Emitted", id, "echo", { inside: value }]);
  assert.match(failure.diagnostics[0].message, /`host.wrap` failed/);
  const agent = sim.agent(id);
  assert.deepEqual([agent.velocity.y.toFixed(2), agent.userData, agent.memory("y")], ["3.00", 2n ** 63n, 2]);
  refuses("BadArgument", /one call/, () => escaped.param("pace"));
});

test("a recipe that answers with a promise is an error of its entry", async () => {
  const builder = Simulation.builder().packFromMemory("mod", brain('return brain { steer = { "late" } }'));
  const sim = await builder.recipe("late", {}, async () => ({ velocity: [1, 0] })).build();
  sim.spawn("it", [0, 0]);
  sim.step();
  assert.match(sim.drainEvents()[0].diagnostics[0].message, /promise/);
});

test("a crowd is read in one call, and searched by tag", async () => {
  const sim = await Simulation.builder().build();
  const [deer, wolf] = [sim.spawn("deer", [0, 0]), sim.spawn("wolf", [3, 0])];
  sim.setUserData(deer, 7);
  sim.advance(0.25);
  const [{ pose, state, userData, velocity }] = sim.summaries();
  assert.deepEqual([pose.id, state, userData, velocity], [deer, "run", 7, sim.agent(deer).velocity]);
  assert.deepEqual(sim.agentsNearWithTag([0, 0], 9, "wolf"), [wolf]);
});

test("agents take every command", async () => {
  const sim = await Simulation.builder().space("Volume").dt(0.1).set("deer.vehicle.mass", 2).build();
  const [deer, wolf] = [sim.spawn("deer", [0, 0, 1]), sim.spawn("wolf", [90, 0])];
  sim.setTarget(deer, wolf);
  sim.setTarget(deer, sim.agent(deer).target);
  sim.setState(deer, "run");
  sim.setTag(deer, "old", true);
  sim.setTeam(deer, "red");
  sim.setOwnValue(deer, "vehicle.radius", 2);
  sim.setSpeedScale(deer, 0.5);
  sim.setUserData(deer, 7);
  sim.setMemory(deer, "age", 9);
  sim.setHeading(deer, [0, 1]);
  sim.setMotion(deer, [1, 2, 3], [0, 0]);
  sim.nudge(deer, [1, 0]);
  sim.push(deer, [4, 0]);
  const it = sim.agent(deer);
  assert.deepEqual(
    [it.target, it.state, it.isIn("run"), it.hasTag("old"), it.team, it.vehicle.radius, it.speedScale, it.userData],
    [new AgentValue(wolf), "run", true, true, "red", 2, 0.5, 7],
  );
  assert.deepEqual([it.memories(), it.heading.y, it.position, it.velocity.x], [{ age: 9 }, 1, { x: 2, y: 2, z: 3 }, 2]);

  const [snapshot, hash, packHash] = [sim.snapshot(), sim.hash(), sim.packHash()];
  sim.addPath("lane", {
    points: [
      [0, 0],
      [9, 9],
    ],
    looped: true,
  });
  for (const command of [
    () => sim.setPath(wolf, "lane"),
    () => sim.setFacing(wolf, [0, 1]),
    () => sim.setSteerInterval(wolf, 1),
    () => sim.clearTarget(deer),
    () => sim.setBehaviour(wolf, "boid"),
    () => sim.removePath("lane"),
    () => sim.setVar("wind", 3),
  ]) {
    const before = sim.hash();
    command();
    assert.notEqual(sim.hash(), before, String(command));
  }
  sim.explain(deer);
  assert.deepEqual([sim.advance(0.2), sim.time(), sim.var("wind"), sim.explainedAgent()], [2, 0.2, 3, deer]);
  assert.ok(sim.explanation().entries.some((entry) => entry.outcome === "wished"));
  sim.restore(snapshot);
  assert.deepEqual([sim.hash(), sim.telemetry().restores, sim.agents(), sim.space()], [hash, 1, [0, 1], "Volume"]);
  sim.set("deer.vehicle.mass", 3);
  assert.notEqual(sim.packHash(), packHash);
});

test("the ground can be shaped and asked", async () => {
  const sim = await Simulation.builder()
    .map({ columns: 3, blocked: [0, true, 0, 0, 0, 0], cell: 10 })
    .build();
  const [start, goal] = [sim.mapMiddleOf(0, 0), sim.mapMiddleOf(2, 0)];
  assert.deepEqual(
    [sim.mapSize(), sim.mapCellAt(goal)],
    [
      { columns: 3, rows: 2 },
      { column: 2, row: 0 },
    ],
  );
  assert.deepEqual([sim.cast(start, goal).distance, sim.isFree([15, 5], 0), sim.mapIsBlocked(1, 0)], [5, false, true]);
  assert.ok(sim.findRoute(start, goal, 0.3).length > 20 && sim.nearestFree([11, 5], 0.5).x < 10);
  const link = sim.addLink({ name: "leap", from: [6, 5], to: [24, 5], seconds: 0.1 });
  assert.deepEqual([sim.findRoute(start, goal, 0.3).links[0].link, sim.links()], [link, [{ id: link, name: "leap" }]]);
  sim.removeLink(link);
  const climb = sim.addLink({ name: "climb", from: [6, 5], to: [24, 5], places: 1, manual: true, arc: 1 });
  const climber = sim.spawnWith({ behaviour: "traveller", position: [3, 5], target: [25, 5] });
  for (let step = 0; step < 4; step++) sim.step();
  assert.ok(sim.agent(climber).desiredVelocity.x > 2 * sim.agent(climber).velocity.x);
  for (let step = 0; step < 300; step++) sim.step();
  const entered = sim.drainEvents().find((event) => event.kind === "LinkEntered");
  assert.deepEqual([entered.linkFrom.x, entered.linkTo.x, sim.agent(climber).link], [6, 24, "climb"]);
  sim.finishLink(climber);
  assert.equal(sim.agent(climber).position.x, 24);
  sim.despawn(climber);
  sim.removeLink(climb);
  sim.setCells(0, 0, 3, 1, true);
  assert.equal(sim.isFree([25, 5], 0.3), false);
  sim.setCells(0, 0, 3, 1, false);
  sim.setCell(1, 0, false);
  assert.ok(sim.telemetry().nsPerStep.slowest > 0);
  const gate = sim.putObstacle(7, { kind: "Circle", centre: [15, 5], radius: 2 }, { letsThrough: ["ghost"] });
  sim.moveObstacle(gate, { kind: "Wall", from: [15, 0], to: [15, 20] });
  const ghost = sim.spawnWith({ behaviour: "traveller", position: start, target: [25, 5], tags: { ghost: true } });
  assert.deepEqual([sim.obstacles(), sim.obstacle(gate).kind, sim.findRoute(start, goal, 0.3)], [[gate], "Wall", null]);
  assert.deepEqual([sim.agent(ghost).cast(goal), sim.agent(ghost).order().route.length], [null, 20]);
  const bog = sim.addRegion({ name: "bog", points: [start, [9, 5], [5, 9]], cost: 3 });
  sim.addField("wind", { origin: [0, 0], cell: 1, columns: 1, vectors: [[2, 0]] });
  assert.deepEqual([sim.regionAt([6, 6]), sim.fieldAt("wind", goal).x, sim.agentsNear(start, 1)], ["bog", 2, [ghost]]);
  sim.removeRegion(bog);
  sim.removeField("wind");
  sim.removeObstacle(gate);
  assert.deepEqual([sim.regions(), sim.fieldAt("wind", goal), sim.cast(start, goal)], [[], null, null]);

  const vertices = [
    [0, 3, 0],
    [20, 3, 0],
    [20, 3, -20],
    [0, 3, -20],
  ];
  const floor = await Simulation.builder()
    .level({ vertices, triangles: [0, 1, 2, 0, 2, 3], up: "Y" })
    .build();
  assert.equal(Math.round(floor.agent(floor.spawn("deer", [5, 5, 2])).position.z), 3);
  floor.setLevel(null);
  assert.equal(floor.hasLevel(), false);
});

test("an agent waits while its piece of level is out", async () => {
  const vertices = [
    [0, 0, 3],
    [20, 0, 3],
    [20, 20, 3],
    [0, 20, 3],
  ];
  const baked = await BakedLevel.bake({ vertices, triangles: [0, 1, 2, 0, 2, 3], cell: 0.2 });
  const [bytes, sim] = [baked.toBytes(), await Simulation.builder().build()];
  sim.putLevelPiece(7, baked);
  const id = sim.spawn("deer", [5, 5, 3]);
  assert.deepEqual(sim.levelPieces(), [7]);
  sim.removeLevelPiece(7);
  sim.step();
  assert.equal(sim.agent(id).isSuspended, true);
  sim.putLevelPiece(7, await BakedLevel.fromBytes(bytes));
  sim.step();
  assert.equal(sim.agent(id).isSuspended, false);
  await assert.rejects(BakedLevel.fromBytes(bytes.slice(0, -1)), { name: "MoonsteerError" });
});

test("a mistake is an error that changes nothing", async () => {
  const sim = await Simulation.builder().limits({ agents: 2 }).build();
  const [id, circle] = [sim.spawn("deer", [0, 0]), {}];
  circle.self = circle;
  sim.spawn("deer", [1, 0]);
  const hash = sim.hash();
  refuses("Invalid", /limit of 2/, () => sim.spawn("deer", [0, 0]));
  refuses("NoSuchBehaviour", /deer/, () => sim.spawn("dere", [0, 0]));
  refuses("NoSuchAgent", /9/, () => sim.push(9, [1, 0]));
  refuses("Invalid", /./, () => sim.setTarget(id, [Number.NaN, 0]));
  refuses("BadSave", /./, () => sim.load(sim.save().subarray(0, 40)));
  for (const bad of [undefined, -1, 0.5, "0"]) refuses("BadArgument", /`id`/, () => sim.despawn(bad));
  for (const bad of [undefined, "12", { X: 1 }, [1]]) refuses("BadArgument", /vector/, () => sim.push(id, bad));
  for (const bad of [circle, new Map(), () => {}]) refuses("BadArgument", /`value`/, () => sim.setVar("v", bad));
  refuses("BadArgument", /`center` must be one of .*centre/, () => sim.addObstacle({ kind: "Circle", center: [1, 1] }));
  refuses("BadArgument", /zero/, () => sim.setState(id, "run\0"));
  assert.equal(sim.hash(), hash);
  sim.free();
  sim.free();
  refuses("BadArgument", /freed/, () => sim.step());
  await assert.rejects(Simulation.fromScene("(agents: ["), { code: "Files" });
  const [warning] = await Simulation.builder().packFromMemory("mod", { "it.lua": "" }).check();
  assert.deepEqual([warning.file, warning.isWarning], ["<mod>/it.lua", true]);
});

const RUNAWAYS = {
  "a loop": "while true do end",
  "deep calls": "local function f() return 1 + f() end f()",
  "deep calls through the library": "local function f() string.gsub('a', 'a', f) end f()",
  "deep protected calls": "local function f() assert(pcall(f)) end f()",
  "a deep pattern": "string.find(string.rep('a', 9e3), string.rep('a?', 9e3) .. 'b')",
  "a hoard": "local t = {} while true do t[#t + 1] = table.create(1e5, 0) end",
};
for (const [name, code] of Object.entries(RUNAWAYS)) {
  test(`${name} is an error of its script`, async () => {
    const files = brain(`return brain { think = function() ${code} end, steer = { "wander" } }`);
    const sim = await Simulation.fromScene('(agents: [(behaviour: "it")])', files);
    run(sim, 30);
    assert.deepEqual([sim.drainEvents()[0].kind, sim.steps()], ["ScriptError", 30]);
    sim.free();
  });
}

test("source that nests deeply loads, or is an error of its file", async () => {
  for (const depth of [30, 100, 190, 300, 990, 5000]) {
    for (const [open, close] of [
      ["(", ")"],
      ["{", "}"],
      ["function() return ", " end"],
      ["- ", ""],
      ["1 .. ", ""],
    ]) {
      const files = brain(
        `local function _() return ${open.repeat(depth)}1${close.repeat(depth)} end return brain { steer = { "wander" } }`,
      );
      const outcome = await Simulation.fromScene("()", files).then(
        (sim) => sim.free(),
        (error) => error.code,
      );
      assert.ok(outcome === undefined || (outcome === "Files" && depth > 30), `${depth} of ${open}: ${outcome}`);
    }
  }
});
