// Drives the inspector in Chromium, as a designer would. MOONSTEER and CHROMIUM name the programs.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const MARKUP = "<img src=x onerror=alert(1)>";
const BRAIN = `return brain {
  think = function(me) me.memory.note = "${MARKUP}" end,
  steer = priority { "orbit", { "stop", name = "${MARKUP}" } },
}
`;
const BEHAVIOUR = '// Round and round.\r\n(script: "kite", vehicle: (max_speed: 3 /* m/s */, radius: 0.6))\r\n';
const SCENE = '(agents: [(name: "a", behaviour: "kite", position: (5, 0), target: Point((0, 0)))])';

const pack = mkdtempSync(join(tmpdir(), "pack-"));
const problems = [];
let game, browser, page;

function write(name, text) {
  mkdirSync(dirname(join(pack, name)), { recursive: true });
  writeFileSync(join(pack, name), text);
}

const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const seconds = async () => Number.parseFloat(await page.textContent("#clock"));
const slider = (path) => page.locator(`[id="set:kite.${path}"]`);

async function middle() {
  const { x, y, width, height } = await page.locator("#view").boundingBox();
  return [x + width / 2, y + height / 2];
}

before(async () => {
  write("scripts/brains/kite.lua", BRAIN);
  write("behaviours/kite.ron", BEHAVIOUR);
  write("scenes/kite.ron", SCENE);
  game = spawn(process.env.MOONSTEER, ["--no-open", "--port", "0"], { cwd: pack, stdio: ["ignore", "pipe", "ignore"] });
  const address = String(await once(game.stdout, "data")).match(/http\S+/)[0];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  page = await browser.newPage();
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
  await page.goto(address);
});

after(async () => {
  await browser?.close();
  game?.kill();
  rmSync(pack, { recursive: true });
});

test("an agent is selected from the keyboard, and its stack is shown as text", async () => {
  await shows("#clock", "1 agent");
  await page.keyboard.press("n");
  await shows("#agent-name", "kite 0 (a)");
  await shows("#stack li", /orbit1\.00/);
  await shows("#stack li", `${MARKUP}starved`);
  await shows("#memory", MARKUP);
  assert.equal(await page.locator("img").count(), 0);
});

test("a slider changes the motion, and saving changes only its value in the file", async () => {
  await shows("#agent-motion", /^(3\.00|2\.9\d) m\/s/);
  await slider("vehicle.max_speed").fill("1.5");
  await shows("#agent-motion", /^(1\.50|1\.4\d) m\/s/);
  await page.click("#save");
  await shows("#notice", "Saved");
  assert.equal(readFileSync(join(pack, "behaviours/kite.ron"), "utf8"), BEHAVIOUR.replace("3", "1.5"));
});

test("an edit in the file moves the slider", async () => {
  write("behaviours/kite.ron", BEHAVIOUR.replace("3", "2"));
  await page.waitForFunction(() => document.getElementById("set:kite.vehicle.max_speed").value === "2");
});

test("muting an entry lets the next one through", async () => {
  await page.getByLabel("Mute orbit").click();
  await shows("#agent-motion", /^0\.00 m\/s/);
  await page.getByLabel("Mute orbit").click();
  await shows("#agent-motion", /^(2\.00|1\.9\d) m\/s/);
});

test("a broken script is a banner while the old one runs, until it is mended", async () => {
  write("scripts/brains/kite.lua", BRAIN.replace("orbit", "orbt"));
  await shows("#banner", /kite\.lua:3[\s\S]*did you mean `orbit`/);
  const then = await seconds();
  await page.waitForFunction(
    (then) => Number.parseFloat(document.getElementById("clock").textContent) > then + 0.5,
    then,
  );
  write("scripts/brains/kite.lua", BRAIN);
  await page.locator("#banner").waitFor({ state: "hidden" });
});

test("a rewind goes back, and playing on leaves ghosts", async () => {
  await page.click("#pause");
  await shows("#pause", "Play");
  const end = await seconds();
  await page.locator("#rewind").press("Home");
  await page.locator("#view[data-ghosts=true]").waitFor();
  assert.ok((await seconds()) < end - 1);
  await slider("params.orbit.radius").fill("2");
  await page.click("#pause");
  await page.waitForFunction((end) => Number.parseFloat(document.getElementById("clock").textContent) > end, end);
  const [x, y] = (await page.textContent("#agent-motion")).match(/\((.*), (.*)\)/).slice(1);
  assert.ok(Math.hypot(x, y) < 3.5);
});

test("agents are spawned, clicked, dragged and removed", async () => {
  await page.click("#pause");
  await page.selectOption("#behaviour", "player");
  await page.click("#spawn");
  await shows("#agent-name", "player 1");
  await page.locator("#view").press("Escape");
  await shows("#nobody", "Click an agent");
  const [x, y] = await middle();
  await page.mouse.click(x, y);
  await shows("#agent-name", "player 1");
  const before = await page.textContent("#agent-motion");
  await page.mouse.down();
  await page.mouse.move(x + 150, y, { steps: 4 });
  await page.mouse.up();
  await page.locator("#agent-motion", { hasNotText: before }).waitFor();
  await page.keyboard.press("Delete");
  await shows("#clock", "1 agent");
});

test("a scene reloads when its file changes, and another can be picked", async () => {
  write("scenes/kite.ron", SCENE.replace("position", "count: 3, position"));
  await shows("#clock", "3 agents");
  await page.selectOption("#scene", "murmuration");
  await shows("#legend", "starling 400");
  assert.deepEqual(problems, []);
});
