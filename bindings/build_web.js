// Makes the npm package and the playground. Its arguments are the static library, and the folder to fill.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { readHeader } from "./header.js";
import { readReference } from "./read_reference.js";

const [library, output] = process.argv.slice(2).map((path) => resolve(path));
const [linked, npmPackage, playground] = ["linked", "package", "playground"].map((name) => join(output, name));
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/**
 * @param {string} program
 * @param {string[]} args
 */
const run = (program, args) => execFileSync(program, args, { stdio: "inherit" });

/**
 * Links the library with those of its functions that `isWanted`, which leaves out all that only the rest need.
 * @param {(name: string) => boolean} isWanted
 */
function link(isWanted) {
  const header = readHeader("emcc");
  const own = ["last_error", "last_diagnostics", ...Object.keys(header.functions).filter(isWanted)];
  const exported = ["calloc", "free", ...own.map((name) => `moonsteer_${name}`)];
  const settings = {
    EXPORTED_FUNCTIONS: exported.map((name) => `_${name}`),
    EXPORTED_RUNTIME_METHODS: "HEAPU8,FS,addFunction",
    INCOMING_MODULE_JS_API: "wasmBinary",
    // Node runs this too. Its own loader would import modules that bundlers cannot find.
    ENVIRONMENT: "web,worker",
    EXPORT_ES6: 1,
    ALLOW_MEMORY_GROWTH: 1,
    ALLOW_TABLE_GROWTH: 1,
    STACK_SIZE: "8MB",
    INITIAL_MEMORY: "32MB",
    ASSERTIONS: 0,
  };
  const flags = Object.entries(settings).map(([name, value]) => `-s${name}=${value}`);
  // Above -O1 Emscripten runs wasm-opt, and the packaged one is too old.
  run("em++", [
    library,
    "-O1",
    "-fwasm-exceptions",
    "-msimd128",
    "-Wl,--strip-all",
    "-Wl,--compress-relocations",
    "--no-entry",
    ...flags,
    "-o",
    join(linked, "moonsteer.js"),
  ]);
  const tables = Object.entries(header).map(([name, table]) => `export const ${name} = ${JSON.stringify(table)};`);
  writeFileSync(
    join(linked, "generated.js"),
    ['export { default as instantiate } from "./moonsteer.js";', ...tables].join("\n"),
  );
}

/**
 * @param {Record<string, string>} entryPoints
 * @param {string} outdir
 */
async function bundle(entryPoints, outdir) {
  /** @type {import("esbuild").Plugin} */
  const generated = {
    name: "generated",
    setup: (it) => it.onResolve({ filter: /generated\.js$/ }, () => ({ path: join(linked, "generated.js") })),
  };
  await build({
    entryPoints,
    outdir,
    bundle: true,
    format: "esm",
    minify: true,
    keepNames: true,
    plugins: [generated],
  });
  cpSync(join(linked, "moonsteer.wasm"), join(outdir, "moonsteer.wasm"));
}

async function makePackage() {
  link((name) => !name.startsWith("playground"));
  await bundle({ moonsteer: "bindings/js/src/index.js" }, npmPackage);
  run("node_modules/.bin/tsc", ["--project", "bindings/js", "--outDir", join(npmPackage, "types")]);
  cpSync("bindings/js/src/generated.d.ts", join(npmPackage, "types/generated.d.ts"));
  for (const name of ["package.json", "game.html"]) cpSync(`bindings/js/${name}`, join(npmPackage, name));
  for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) cpSync(name, join(npmPackage, name));
  cpSync("docs/javascript.md", join(npmPackage, "README.md"));
  const sizes = ["js", "wasm"].map(
    (kind) => gzipSync(readFileSync(join(npmPackage, `moonsteer.${kind}`)), { level: 9 }).length,
  );
  console.log(`The package is ${sizes[0] + sizes[1]} bytes gzipped.`);
}

async function makePlayground() {
  link((name) => name.startsWith("playground"));
  await bundle({ main: "bindings/playground/main.js", worker: "bindings/playground/worker.js" }, playground);
  const read = (/** @type {string} */ path) => readFileSync(path, "utf8");
  const page = read("src/inspector/page/index.html").replace(
    "<main>",
    () => `${read("bindings/playground/pane.html")}<main>`,
  );
  writeFileSync(join(playground, "index.html"), page);
  writeFileSync(
    join(playground, "style.css"),
    read("src/inspector/page/style.css") + read("bindings/playground/pane.css"),
  );
  const starter = ["scripts/brains/moth.lua", "scripts/recipes/circle_round.lua", "scenes/lamp.ron"];
  starter.push(...["lamp", "moth", "shy_moth"].map((name) => `behaviours/${name}.ron`));
  const files = Object.fromEntries(starter.map((path) => [path, read(`starter/${path}`)]));
  writeFileSync(join(playground, "starter.json"), JSON.stringify({ scene: "lamp", files }));
  const folders = Object.entries({ scripts: "scripts", behaviours: "behaviours", scenes: "examples/scenes" });
  const builtIn = folders.flatMap(([name, folder]) => {
    const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => /\.\w+$/.test(path));
    return paths.sort().map((path) => [`${name}/${path}`, read(`${folder}/${path}`)]);
  });
  const shipped = { files: Object.fromEntries(builtIn), reference: readReference() };
  writeFileSync(join(playground, "built_in.json"), JSON.stringify(shipped));
  cpSync("bindings/playground/gallery", join(playground, "gallery"), { recursive: true });
}

for (const folder of [linked, npmPackage, playground]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
}
await makePackage();
await makePlayground();
