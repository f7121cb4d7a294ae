// A game that has added the package as the manual says, under Vite and esbuild. WEB names the folder that was built.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import * as esbuild from "esbuild";
import { chromium } from "playwright-core";
import * as vite from "vite";

const root = mkdtempSync(join(tmpdir(), "game"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close().then(() => rmSync(root, { recursive: true })));

const PLAY = `
  const sim = await Simulation.builder().build();
  sim.spawn("deer", [0, 0]);
  sim.step();
  console.log("it is in the state " + sim.summaries()[0].state);`;
const write = (name, text) => writeFileSync(join(root, name), text);
const page = (script) => `<!doctype html><script type="module" src="${script}"></script>`;
/** The manual's example that has this in its first line. */
const setUp = (bundler) => readFileSync("docs/javascript.md", "utf8").match(`// With ${bundler}[^\`]*`)[0];

write("package.json", '{ "type": "module" }');
execFileSync("npm", ["install", "--no-audit", "--no-fund", resolve(process.env.WEB, "package")], { cwd: root });
write("vite_game.js", setUp("Vite") + PLAY);
write("esbuild_game.js", setUp("esbuild") + PLAY);
write("careless.js", `import { Simulation } from "moonsteer"; ${PLAY}`);
write("index.html", page("vite_game.js"));

/** What the game prints, or its error. */
async function outcome(address) {
  const tab = await browser.newPage();
  const said = tab.waitForEvent("console", (it) => it.text().startsWith("it is")).then((it) => it.text());
  const failed = tab.waitForEvent("pageerror").then((error) => error.message);
  await tab.goto(address);
  return Promise.any([said, failed]).finally(() => tab.close());
}

async function underEsbuild(entry) {
  const outdir = join(root, "bundled");
  const settings = { bundle: true, format: "esm", loader: { ".wasm": "file" }, outdir };
  const context = await esbuild.context({ entryPoints: [join(root, entry)], ...settings });
  await context.rebuild();
  write("bundled/index.html", page(entry));
  const { port } = await context.serve({ servedir: outdir, host: "127.0.0.1", port: 0 });
  return outcome(`http://127.0.0.1:${port}/`).finally(() => context.dispose());
}

const LOCAL = { host: "127.0.0.1", port: 0 };

test("Vite's development server runs the game", async (context) => {
  const server = await (await vite.createServer({ root, server: LOCAL, logLevel: "error" })).listen();
  context.after(() => server.close());
  assert.equal(await outcome(server.resolvedUrls.local[0]), "it is in the state graze");
});

test("Vite builds the game", async (context) => {
  await vite.build({ root, logLevel: "error" });
  const server = await vite.preview({ root, preview: LOCAL, logLevel: "error" });
  context.after(() => server.close());
  assert.equal(await outcome(server.resolvedUrls.local[0]), "it is in the state graze");
});

test("esbuild builds the game", async () => {
  assert.equal(await underEsbuild("esbuild_game.js"), "it is in the state graze");
});

test("a bundle that has lost the WebAssembly file says what to do", async () => {
  assert.match(await underEsbuild("careless.js"), /moonsteer\.wasm.*404.*setWasm/);
});
