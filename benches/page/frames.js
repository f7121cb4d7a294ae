// The inspector's frames a second with 10,000 agents, beside a small scene. Its arguments are moonsteer and Chromium.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const [WARM_UP_SECONDS, TIMED_SECONDS, TARGET] = [2, 8, 30];
const [moonsteer, executablePath] = process.argv.slice(2);
const pack = fileURLToPath(new URL(".", import.meta.url));

/**
 * The page asks once for each frame that it draws.
 * @param {import("playwright-core").Page} page
 */
async function frameRate(page) {
  await sleep(WARM_UP_SECONDS * 1000);
  return page.evaluate(async (seconds) => {
    let frames = 0;
    const requests = new PerformanceObserver((list) => (frames += list.getEntries().length));
    const began = performance.now();
    requests.observe({ type: "resource" });
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    requests.disconnect();
    return (frames * 1000) / (performance.now() - began);
  }, TIMED_SECONDS);
}

const browser = await chromium.launch({ executablePath });
for (const scene of ["seek", "boids", "herd"]) {
  const game = spawn(moonsteer, [scene, "--pack", pack, "--no-open", "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const greeting = await Promise.race([once(game.stdout, "data"), once(game, "exit")]);
    const address = String(greeting).match(/http\S+/)?.[0];
    if (!address) throw new Error(`${scene} did not start`);
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(address);
    const playing = await frameRate(page);
    await page.locator("#view").press("n");
    const selected = await frameRate(page);
    console.log(`${scene}: ${playing.toFixed(1)} frames a second, and ${selected.toFixed(1)} with an agent selected`);
    if (Math.min(playing, selected) < TARGET) process.exitCode = 1;
    await page.close();
  } finally {
    game.kill();
  }
}
await browser.close();
