// The command on Arm under QEMU, and on Windows under Wine. FOREIGN names the folder that `.ci/run cross` fills.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

const { FOREIGN, MOONSTEER } = process.env;
const built = (target, name) => join(FOREIGN, "build", target, "release", name);
const PLATFORMS = {
  native: [MOONSTEER],
  arm: ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", built("aarch64-unknown-linux-gnu", "moonsteer")],
  windows: ["wine", built("x86_64-pc-windows-gnu", "moonsteer.exe")],
};
const cwd = mkdtempSync(join(tmpdir(), "cross-"));
// Wine's folder links to the whole disk, so in the checkout it would lead the linters astray.
const env = { ...process.env, WINEDEBUG: "-all", WINEPREFIX: join(cwd, "wine"), WINEPATH: join(FOREIGN, "dlls") };
after(() => {
  for (const flag of ["--kill", "--wait"]) spawnSync("wineserver", [flag], { env });
  rmSync(cwd, { recursive: true });
});

function run(platform, ...args) {
  const [program, ...first] = PLATFORMS[platform];
  const { status, stdout, stderr } = spawnSync(program, [...first, "run", "--json", ...args], { cwd, env });
  assert.equal(status, 0, String(stderr));
  return JSON.parse(stdout).hash;
}

function write(path, text) {
  mkdirSync(dirname(join(cwd, path)), { recursive: true });
  writeFileSync(join(cwd, path), text);
}

for (const platform of ["arm", "windows"]) {
  test(`every shipped scene has its pinned hash on ${platform}`, () => {
    const pinned = readFileSync("tests/fixtures/hashes.txt", "utf8").trim().split("\n");
    const names = pinned.map((line) => line.split(" ")[0]);
    assert.deepEqual(
      names.map((name) => `${name} ${run(platform, name)}`),
      pinned,
    );
  });
}

for (const name of ["busy", "lively", "numbers"]) {
  test(`a save of ${name} goes round every platform`, () => {
    const scene = [name, "--pack", resolve("tests/fixtures", name)];
    let hash = run("native", ...scene, "--steps", "3", "--save", "round");
    let steps = 3;
    for (const [platform, ...options] of [
      ["arm"],
      ["windows"],
      ["arm", "--no-compile"],
      ["windows", "--no-compile", "--threads", "2"],
      ["native"],
    ]) {
      hash = run(platform, ...scene, ...options, "--steps", "40", "--resume", "round", "--save", "round");
      steps += 40;
      assert.equal(hash, run("native", ...scene, "--steps", String(steps)), `${platform} ${options}`);
    }
  });
}

test("Windows reads a pack as Linux does, whatever its slashes, letter case and line ends", () => {
  write("Mød pack/Scripts/Recipes/Drift.LUA", '\ufeffreturn recipe {\r\n desire = require("lib/way"),\r\n}\r\n');
  write("Mød pack/Scripts/lib/way.lua", "return function() return vec(1, 2) end\r\n");
  write("Mød pack/BEHAVIOURS/sky/cloud.ron", '(script: "Drift")\r\n');
  write("Mød pack/Scenes/sky.ron", '(steps: 30, agents: [(behaviour: "sky/cloud")])\r\n');
  const hash = run("native", "Mød pack/Scenes/sky.ron");
  assert.equal(run("windows", "Mød pack\\Scenes\\sky.ron"), hash);
  assert.equal(run("windows", "sky", "--pack", `Z:${cwd.replaceAll("/", "\\")}\\MøD PACK\\`), hash);
  // Or else a mod would work for its author alone.
  write("Mød pack/BEHAVIOURS/sky/cloud.ron", '(script: "drift")');
  assert.throws(() => run("windows", "Mød pack\\Scenes\\sky.ron"), /did you mean `Drift`/);
});

test("on Windows a save over a file that is open is refused, and leaves it whole", () => {
  write("held/game.save", "old");
  const line = `Z:${PLATFORMS.windows[1].replaceAll("/", "\\")} run seek --save held\\game.save <held\\game.save`;
  const { stderr } = spawnSync("wine", ["cmd", "/c", line], { cwd, env });
  assert.match(String(stderr), /cannot write held\\game.save/);
  assert.deepEqual(
    [readdirSync(join(cwd, "held")), readFileSync(join(cwd, "held/game.save"), "utf8")],
    [["game.save"], "old"],
  );
  run("windows", "seek", "--save", "held\\game.save");
  run("native", "seek", "--resume", "held/game.save");
});

test("on Windows an edit reloads, and the inspector saves into a file that is watched", async () => {
  const file = "live/behaviours/kite.ron";
  write(file, '// Kept.\r\n(script: "wander", vehicle: (max_speed: 3))\r\n');
  const args = [PLATFORMS.windows[1], "seek", "--pack", "live", "--no-open", "--port", "0"];
  const game = spawn("wine", args, { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
  try {
    const address = String(await once(game.stdout, "data")).match(/http\S+/)[0];
    const ask = async (...commands) => {
      const request = { method: "POST", headers: { "content-type": "application/json" } };
      return (await fetch(`${address}api`, { ...request, body: JSON.stringify({ commands }) })).text();
    };
    await ask({ do: "set", path: "kite.vehicle.max_speed", value: 5 }, { do: "save" });
    assert.equal(readFileSync(join(cwd, file), "utf8"), '// Kept.\r\n(script: "wander", vehicle: (max_speed: 5))\r\n');
    write("live/behaviours/newcomer.ron", '(script: "wander")');
    for (let tries = 0; !(await ask()).includes("newcomer"); tries++) {
      assert.ok(tries < 100);
      await sleep(100);
    }
  } finally {
    game.kill();
  }
});
