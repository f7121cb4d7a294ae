// The playground and the canvas game in Chromium, from a server of plain files. WEB names the folder that was built.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { chromium } from "playwright-core";

const KINDS = { html: "text/html", js: "text/javascript", css: "text/css" };
const server = createServer(async ({ url }, response) => {
  const bytes = await readFile(join(process.env.WEB, url)).catch(() => null);
  response.writeHead(bytes ? 200 : 404, { "content-type": KINDS[url.split(".").pop()] ?? "text/plain" }).end(bytes);
}).listen(0, "127.0.0.1");
await once(server, "listening");
const site = `http://127.0.0.1:${server.address().port}`;
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close().then(() => server.close()));

const MOTH = "scripts/brains/moth.lua";
const MARKUP = "<img src=x onerror=alert(1)>";
const saying = (words) => `return brain { think = function() print("${words}") end, steer = { "wander" } }`;

function visit(name, path, act, { keepsGallery = false } = {}) {
  test(name, async () => {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, permissions });
    const [page, problems] = [await context.newPage(), []];
    page.on("pageerror", (error) => problems.push(error.stack));
    const answers = [];
    page.on("dialog", (dialog) => dialog.accept(dialog.type() === "prompt" ? answers.shift() : undefined));
    context.on("request", (request) => request.url().includes(site) || problems.push(request.url()));
    const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
    const type = async (file, text) => {
      await page.selectOption("#files", file);
      await page.locator(".cm-content").press("Control+a");
      await page.keyboard.insertText(text);
    };
    const playsOn = async () => {
      const time = Number.parseFloat(await page.textContent("#clock")) || 0;
      await page.waitForFunction(
        (it) => Number.parseFloat(document.getElementById("clock").textContent) > it + 0.3,
        time,
      );
    };
    try {
      await page.goto(site + path);
      if (path.includes("playground")) await shows("#legend", "shy_moth");
      if (path.includes("playground") && !keepsGallery) await page.click("#close-gallery");
      await act({ page, shows, type, playsOn, answers });
      assert.deepEqual([problems, await page.locator("img[src=x]").count()], [[], 0]);
    } finally {
      await context.close();
    }
  });
}
const play = (name, act, options) => visit(name, "/playground/index.html", act, options);

play("an edit reloads live, and survives a refresh", async ({ page, shows, type, playsOn }) => {
  await playsOn();
  await type("behaviours/lamp.ron", '(script: "wander")');
  await page.fill("#new-file", "../scripts/x.lua");
  await page.press("#new-file", "Enter");
  await shows("#pane-news", "Name it like");
  await page.fill("#new-file", "scripts/brains/lamp.lua");
  await page.press("#new-file", "Enter");
  await type("scripts/brains/lamp.lua", saying(MARKUP));
  await type("behaviours/lamp.ron", '(script: "lamp")');
  await shows("#newest", MARKUP);
  await page.reload();
  await shows("#newest", MARKUP);
});

play("keys that are typed in the editor are not the page's", async ({ page, shows, playsOn }) => {
  await page.locator(".cm-content").press("Control+Home");
  await page.keyboard.type("-- a prank. \n");
  await shows(".cm-line", "-- a prank.");
  await playsOn();
});

for (const file of [MOTH, "behaviours/moth.ron", "scenes/lamp.ron"]) {
  play(
    `an error in ${file} shows at its line, through a refresh and until it is mended`,
    async ({ page, shows, type }) => {
      await type(file, "\n\n(oops: ]\n\n");
      await shows(".cm-lintRange-error", "(oops: ]");
      await page.reload();
      await shows("#banner", `${file}:3`);
      await shows("#banner", "Nothing can play");
      assert.deepEqual(await page.locator("#files option", { hasText: "(error)" }).allTextContents(), [
        `${file} (error)`,
      ]);
      await page.selectOption("#files", "behaviours/wolf.ron");
      await page.click("#banner-places button");
      await shows(".cm-activeLine", "(oops: ]");
      await type(file, readFileSync(`starter/${file}`, "utf8"));
      await page.locator("#banner").waitFor({ state: "hidden" });
      await shows("#legend", "shy_moth");
      assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
    },
  );
}

play("an edit to the scene plays it afresh, and the choice of scene is kept", async ({ page, shows, type }) => {
  await type("scenes/lamp.ron", '(agents: [(behaviour: "wolf")])');
  await shows("#legend", "wolf");
  await page.selectOption("#scene", "keep");
  await page.waitForFunction(() => Object.values(localStorage)[0].includes('"scene":"keep"'));
  await page.reload();
  await page.locator("#floor").waitFor();
});

play("a broken scene is marked before it is chosen, and holds up no other", async ({ page, shows, type }) => {
  await page.fill("#new-file", "scenes/b.ron");
  await page.press("#new-file", "Enter");
  await type("scenes/b.ron", "(oops: ]");
  await shows(".cm-lintRange-error", "(oops: ]");
  await page.selectOption("#scene", "b");
  await shows("#banner", "scenes/b.ron:1");
  await type("scenes/lamp.ron", '(agents: [(behaviour: "wolf")])');
  await shows("#legend", "wolf");
  await type("scenes/b.ron", '(agents: [(behaviour: "deer")])');
  await page.selectOption("#files", "scenes/lamp.ron");
  await page.click("#delete-file");
  await shows("#legend", "deer");
  assert.equal(await page.isVisible("#banner"), false);
});

play("tabs follow each other's edits", async ({ page, shows, type }) => {
  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.locator("#legend", { hasText: "shy_moth" }).waitFor();
  await type(MOTH, "-- the first tab's");
  await other.waitForFunction(() => Object.values(localStorage)[0]?.includes("first tab"));
  await other.locator(".cm-line", { hasText: "the first tab's" }).waitFor();
  await other.locator(".cm-content").press("Control+End");
  await other.keyboard.type(" and more");
  await shows(".cm-line", "-- the first tab's and more");
  await page.reload();
  await shows(".cm-line", "-- the first tab's");
});

play("Save puts a slider's value into the editor, and the download has it", async ({ page, shows }) => {
  await page.selectOption("#files", "behaviours/moth.ron");
  await page.selectOption("#behaviour", "moth");
  await shows("#file", "behaviours/moth.ron");
  await page.getByLabel("max_speed, exactly", { exact: true }).fill("8.25");
  await page.click("#save");
  await shows(".cm-line", "max_speed: 8.25");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  const files = unzipSync(readFileSync(await download.path()));
  assert.match(strFromU8(files["behaviours/moth.ron"]), /max_speed: 8.25/);
  assert.equal(strFromU8(files[MOTH]), readFileSync(`starter/${MOTH}`, "utf8"));
});

play("a link carries the work, and leaves its reader's own alone", async ({ page, shows, type }) => {
  await type(MOTH, "-- shared é🐺");
  await page.click("#share");
  await shows("#pane-news", "copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await type(MOTH, "-- my own");
  await page.goto(link);
  await shows(".cm-line", "-- shared é🐺");
  await type(MOTH, "-- shared, and changed");
  await page.waitForURL((url) => url.href !== link);
  await page.reload();
  await shows(".cm-line", "-- shared, and changed");
  await page.goto(link.slice(0, -40));
  await shows("#pane-news", "damaged");
  await page.goto(link.split("#")[0]);
  await shows(".cm-line", "-- my own");
  await page.click("#show-gallery");
  await page.click("#linked-work a");
  await shows(".cm-line", "-- shared, and changed");
  await shows("#by-link", "came by link");
  await page.click("#keep");
  await page.waitForURL(link.split("#")[0]);
  await shows(".cm-line", "-- shared, and changed");
});

play("a runaway script is stopped at its line, and the scene plays on", async ({ shows, type, playsOn }) => {
  const source = readFileSync(`starter/${MOTH}`, "utf8");
  await type(MOTH, `while true do end\n${source}`);
  await shows(".cm-lintRange-error", "while true");
  await type("scripts/recipes/circle_round.lua", "return recipe { desire = function()\nwhile true do end\nend }");
  await type("scenes/lamp.ron", '(agents: [(behaviour: "lamp", count: 50)])');
  await type("behaviours/lamp.ron", '(script: "circle_round")');
  await type(MOTH, saying("hello"));
  await type("behaviours/moth.ron", '(script: "moth")');
  await type("behaviours/shy_moth.ron", '(script: "moth")');
  await shows("#banner", "A script failed");
  await playsOn();
});

play(
  "the gallery leads to a scene, an agent to its code, and an edit makes that yours",
  async ({ page, shows }) => {
    await shows("#gallery", "moonsteer moves");
    await page.waitForFunction(() => document.querySelector("#cards img").naturalWidth > 0);
    const scenes = readFileSync("tests/fixtures/hashes.txt", "utf8").match(/^\S+/gm);
    assert.equal(await page.locator("#cards li").count(), scenes.length);
    for (const name of scenes) assert.ok(readFileSync(join(process.env.WEB, `playground/gallery/${name}.png`)));
    await page.getByLabel("Play meadow").click();
    await shows("#legend", "wolf");
    await shows("#ownership", "built in");
    await page.locator("#view").press("n");
    await page.waitForFunction(() => document.getElementById("files").value === "scripts/brains/deer.lua");
    await page.locator(".cm-content").press("Control+Home");
    await page.keyboard.insertText('print("mine")\n');
    await shows("#ownership", "your copy");
    await shows("#newest", "mine");
    await page.click("#undo");
    await shows("#ownership", "built in");
    await page.fill("#new-file", "scripts/brains/wolf.lua");
    await page.press("#new-file", "Enter");
    await shows(".cm-line", readFileSync("scripts/brains/wolf.lua", "utf8").split("\n")[0]);
  },
  { keepsGallery: true },
);

play("the editor completes and explains Lua and RON", async ({ page, shows, type }) => {
  await type(MOTH, "local far = ");
  await page.keyboard.type("me:neig");
  await shows(".cm-tooltip-autocomplete", "neighbours");
  await type("behaviours/moth.ron", "(");
  await page.keyboard.type("think_i");
  await shows(".cm-completionInfo", "seconds between thoughts");
  await type("behaviours/moth.ron", "(vehicle: (max_force: 1))");
  await page
    .locator(".cm-line")
    .first()
    .hover({ position: { x: 115, y: 8 } });
  await shows(".explanation", "wide, heavy turns");
});

play("files are renamed, deleted and imported, and each can be undone", async ({ page, shows, answers }) => {
  const own = () => page.locator("#files optgroup").first().locator("option").allTextContents();
  const before = await own();
  await page.selectOption("#files", "scenes/lamp.ron");
  answers.push("scenes/night.ron");
  await page.click("#rename-file");
  await page.waitForFunction(() => document.getElementById("scene").value === "night");
  await page.fill("#new-file", "behaviours/Moth.ron");
  await page.press("#new-file", "Enter");
  await shows("#pane-news", "letter case");
  const pack = {
    "mod/scenes/a.ron": strToU8('\ufeff(agents: [(behaviour: "wolf")])\r\n'),
    "mod/notes.txt": strToU8(""),
  };
  await page.setInputFiles("#zip", {
    name: "mod.zip",
    mimeType: "application/zip",
    buffer: Buffer.from(zipSync(pack)),
  });
  await shows("#pane-news", "Imported 1 file. Left out: mod/notes.txt");
  await page.selectOption("#files", "behaviours/lamp.ron");
  await page.locator("#scene option[value=a]").waitFor({ state: "attached" });
  await page.click("#delete-file");
  for (const words of ["deletion of behaviours/lamp.ron", "scenes/a.ron", "2 files"]) {
    await page.click("#undo");
    await shows("#notice", words);
  }
  assert.deepEqual(await own(), before);
  await page.setInputFiles("#zip", { name: "bad.zip", mimeType: "application/zip", buffer: Buffer.from("words") });
  await shows("#pane-news", "Cannot import bad.zip");
});

play("an unsaved value is asked about, and Save keeps the editor's own undo", async ({ page, shows }) => {
  await page.selectOption("#files", "behaviours/moth.ron");
  await page.locator(".cm-content").press("Control+Home");
  await page.keyboard.insertText("// mine\n");
  await page.selectOption("#behaviour", "moth");
  await shows("#file", "behaviours/moth.ron");
  await page.getByLabel("max_speed, exactly", { exact: true }).fill("8.25");
  await page.keyboard.press("Enter");
  await shows("#unsaved-title", "1 unsaved");
  assert.equal(await page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true }))), false);
  await page.click("#share");
  await shows("#pane-news", /holds all the files.$/);
  await shows(".cm-line", "max_speed: 8.25");
  for (let count = 0; count < 2; count++) await page.locator(".cm-content").press("Control+z");
  await page.locator(".cm-line", { hasText: "// mine" }).waitFor({ state: "hidden" });
});

play("full storage is told of, and loses nothing once there is room", async ({ page, shows, type }) => {
  await page.evaluate(() => {
    for (let size = 1 << 22, count = 0; size > 0; ) {
      try {
        localStorage.setItem(`ballast ${count++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await type(MOTH, saying("kept in the end"));
  await shows("#pane-news", "will not keep your work");
  await page.evaluate(() => localStorage.removeItem("ballast 0"));
  await type("behaviours/lamp.ron", "()");
  await page.reload();
  await shows(".cm-line", "kept in the end");
});

play("a phone shows the world", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  assert.equal((await page.locator("#view").boundingBox()).width, 390);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

visit("the game says why it cannot start", "/package/game.html", async ({ page, shows }) => {
  await page.route("**/moonsteer.wasm", (route) => route.fulfill({ status: 404 }));
  page.removeAllListeners("pageerror");
  await page.reload();
  await shows("#score", "cannot start");
});

visit("the game plays, and the package runs in a worker", "/package/game.html", async ({ page, shows }) => {
  await shows("#score", "0 of 40");
  const picture = () => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
  const first = await picture();
  await page.locator("canvas").hover();
  await shows("#score", "in 2 s");
  assert.notEqual(await picture(), first);
  await page.click("#again");
  await shows("#score", "in 0 s");
  const code = `import { Simulation } from "${site}/package/moonsteer.js";
    const sim = await Simulation.builder().scene("meadow").build();
    for (let step = 0; step < 1800; step++) sim.step();
    postMessage(sim.hash());`;
  const hash = await page.evaluate((code) => {
    const worker = new Worker(URL.createObjectURL(new Blob([code], { type: "text/javascript" })), { type: "module" });
    return new Promise((resolve, reject) =>
      Object.assign(worker, { onmessage: (it) => resolve(it.data), onerror: reject }),
    );
  }, code);
  assert.ok(readFileSync("tests/fixtures/hashes.txt", "utf8").includes(`meadow ${hash}`));
});
