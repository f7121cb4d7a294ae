// Plays a pack, and opens its page in Chromium. MOONSTEER and CHROMIUM name the programs, or FIREFOX another browser.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { chromium, firefox } from "playwright-core";

export const MARKUP = "<img src=x onerror=alert(1)>";
export const BRAIN = `return brain {
  params = { range = math.huge, tiny = param { 0.001, min = 0.0001, max = 0.005 }, spot = vec(0, 0) },
  think = function(me) me.memory.note = "${MARKUP}" end,
  steer = priority { "orbit", { "stop", name = "${MARKUP}" } },
}
`;
export const BEHAVIOUR = '// Round and round.\r\n(script: "kite", vehicle: (max_speed: 3 /* m/s */, radius: 0.6))\r\n';
export const SCENE = '(agents: [(name: "a", behaviour: "kite", position: (5, 0), target: Point((0, 0)))])';
export const KITE = { "scripts/brains/kite.lua": BRAIN, "behaviours/kite.ron": BEHAVIOUR, "scenes/kite.ron": SCENE };

const NOBODY = 65534;
const browser = await (process.env.FIREFOX
  ? firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX })
  : chromium.launch({ executablePath: process.env.CHROMIUM }));
after(() => browser.close());

function helpers(page, pack) {
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const until = (condition, argument) => page.waitForFunction(condition, argument);
  const seconds = async () => Number.parseFloat(await page.textContent("#clock"));
  const frames = async () => {
    for (let count = 0; count < 4; count++) await page.waitForResponse("**/api");
  };
  return {
    page,
    pack,
    shows,
    until,
    seconds,
    frames,
    gone: (selector, hasText) => page.locator(selector, { hasText }).first().waitFor({ state: "hidden" }),
    read: (name) => readFileSync(join(pack, name), "utf8"),
    write: (name, text) => write(pack, name, text),
    slider: (path) => page.locator(`[id="set:${path}"]`),
    box: (key) => page.getByLabel(`${key}, exactly`, { exact: true }),
    holds: async (locator, text) => until(([box, text]) => box.value === text, [await locator.elementHandle(), text]),
    playTo: async (time) => {
      // The clock may still show the time from before a restart or a rewind.
      await frames();
      await until((time) => Number.parseFloat(document.getElementById("clock").textContent) >= time, time);
    },
    pause: async () => {
      await page.click("#pause");
      await shows("#pause", "Play");
    },
    select: async () => {
      await page.locator("#view").press("n");
      await page.locator("#somebody").waitFor();
    },
    middle: async () => {
      const { x, y, width, height } = await page.locator("#view").boundingBox();
      return [x + width / 2, y + height / 2];
    },
    /** Gives a function from metres to pixels, for a world whose middle is the origin. */
    metres: async () => {
      await frames();
      const [{ x, y, width, height }, bar] = [await page.locator("#view").boundingBox(), page.locator("#scale")];
      const metre = await bar.evaluate((it) => Number.parseFloat(it.style.width) / Number.parseFloat(it.textContent));
      return (east, north) => [x + width / 2 + east * metre, y + height / 2 - north * metre];
    },
    drag: async ([x, y], [toX, toY]) => {
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(toX, toY, { steps: 3 });
      await page.mouse.up();
      await frames();
    },
  };
}

function write(pack, name, text) {
  mkdirSync(dirname(join(pack, name)), { recursive: true });
  writeFileSync(join(pack, name), text);
}

/** A test with a pack and a page of its own. The page must raise no error, fetch nothing else and make no image. */
export function scenario(name, { files = KITE, args = [], prepare, isUnprivileged }, act) {
  test(name, async () => {
    const [pack, problems] = [mkdtempSync(join(tmpdir(), "pack-")), []];
    for (const [name, text] of Object.entries(files)) write(pack, name, text);
    prepare?.(pack);
    const options = { cwd: pack, stdio: ["ignore", "pipe", "ignore"] };
    let program = process.env.MOONSTEER;
    // Root may write anywhere, and nobody else may be able to reach the program.
    if (isUnprivileged && process.getuid() === 0) {
      copyFileSync(program, join(pack, "moonsteer"));
      [program, options.uid] = [join(pack, "moonsteer"), NOBODY];
    }
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
    const game = spawn(program, [...args, "--no-open", "--port", "0"], options);
    try {
      const address = String(await once(game.stdout, "data")).match(/http\S+/)[0];
      const open = async () => {
        const page = await context.newPage();
        page.setDefaultTimeout(Number(process.env.PATIENCE ?? 30000));
        page.on("pageerror", (error) => problems.push(error.stack));
        page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
        await page.goto(address);
        await page.locator(".slider").first().waitFor();
        return helpers(page, pack);
      };
      const first = await open();
      await act({ ...first, open, game });
      assert.deepEqual([problems, await first.page.locator("img").count()], [[], 0]);
    } finally {
      await context.close();
      game.kill();
      rmSync(pack, { recursive: true });
    }
  });
}
