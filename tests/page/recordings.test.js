// Recordings and saves in the page, and the Source panel.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MARKUP, scenario } from "./rig.js";

const files = {
  "scripts/brains/miner.lua": `return brain { steer = "wander", think = function(me)
  local tenths = math.floor(world.time * 10) -- ${MARKUP}
  if tenths % 20 == 19 then
    me.memory.gold = tenths
  end
end }
`,
  "behaviours/miner.ron": '(script: "miner")',
  "scenes/mine.ron": '(steps: 6000, agents: [(behaviour: "miner")])',
};
const prepare = (cwd) =>
  execFileSync(process.env.MOONSTEER, ["run", "mine", "--record", "a.replay", "--save", "a.save"], { cwd });
const line = (number) => `#source li:nth-child(${number})`;

async function drop(page, name, bytes) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...bytes]],
  );
  await page.dispatchEvent("#view", "drop", { dataTransfer });
}

scenario("a click on a line pauses when the agent next runs it", { files }, async (it) => {
  await it.select();
  await it.page.click("[data-panel=source]");
  await it.shows(`${line(2)}.ran`, MARKUP);
  await it.page.getByLabel("Pause at line 4", { exact: true }).click();
  await it.shows("#flags li", /Paused: agent 0 ran .*miner.lua:4/);
  await it.shows(`${line(4)}.ran output`, /me.memory.gold = \d*9$/);
  await it.page.click("#pause");
  await it.gone(`${line(4)}.ran`);
});

scenario(
  "a recording opens by name, and shows any moment's lines",
  { files, prepare, args: ["a.replay"] },
  async (it) => {
    await it.holds(it.page.locator("#scene"), "a.replay");
    assert.deepEqual(
      [await it.page.getAttribute("#rewind", "min"), await it.page.getAttribute("#rewind", "max")],
      ["0", "6000"],
    );
    await it.page.locator("#rewind").fill("5997");
    await it.shows("#clock", "99.95 s");
    await it.select();
    await it.page.click("[data-panel=source]");
    await it.shows(`${line(2)} output`, "tenths = 999");
    await it.shows(`${line(4)}.ran`);
    await it.page.locator("#rewind").fill("604");
    await it.shows(`${line(2)}.ran output`, "tenths = 100");
    assert.equal(await it.page.locator(`${line(4)}.ran`).count(), 0);
    await it.page.locator("#view").press("Shift+ArrowUp");
    await it.shows("#flags li", "only a guide");
    await it.page.locator("#rewind").fill("5990");
    await it.gone("#flags li", "only a guide");
    await it.page.click("#pause");
    await it.shows("#flags li", "the recording ends here");
  },
);

scenario("a dropped file opens, and a wrong one leaves all as it was", { files, prepare }, async (it) => {
  await drop(it.page, MARKUP, Buffer.from("words"));
  await it.shows("#notice", `Cannot open ${MARKUP}`);
  await drop(it.page, "a.save", readFileSync(join(it.pack, "a.save")));
  await it.shows("#clock", "100.00 s");
  await it.page.setInputFiles("#chooser", join(it.pack, "a.replay"));
  await it.holds(it.page.locator("#scene"), "a.replay");
  await it.page.selectOption("#scene", "mine");
  await it.until(() => document.getElementById("scene").options[0].value !== "a.replay");
});
