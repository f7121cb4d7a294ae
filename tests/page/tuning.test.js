// What shows is what runs, and what is saved.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { BEHAVIOUR, BRAIN, KITE, SCENE, scenario } from "./rig.js";

const [FILE, SCRIPT, SPEED] = ["behaviours/kite.ron", "scripts/brains/kite.lua", "kite.vehicle.max_speed"];

scenario("a slider changes the motion in every tab, and saving changes only its value", {}, async (it) => {
  const other = await it.open();
  await it.select();
  await it.slider(SPEED).fill("1.5");
  await it.shows("#agent-motion", /^(1\.50|1\.4\d) m\/s/);
  await other.holds(other.box("max_speed"), "1.5");
  await other.page.click("#save");
  await other.shows("#notice", "Saved");
  assert.equal(it.read(FILE), BEHAVIOUR.replace("3", "1.5"));
  await it.shows("#unsaved-title", "Nothing unsaved");
});

scenario("an edit to the script loads, and a value with no place in it is dropped with a notice", {}, async (it) => {
  await it.slider("kite.weights.orbit").fill("0.5");
  await it.slider(SPEED).fill("2");
  await it.shows("#unsaved-title", "2 unsaved");
  it.write(SCRIPT, BRAIN.replace("orbit", "cruise"));
  await it.shows("#flags li", /kite\.weights\.orbit = 0\.5 was dropped/);
  await it.page.click("#save");
  await it.shows("#notice", "Saved");
  assert.equal(it.read(FILE), BEHAVIOUR.replace("3", "2"));
  await it.page.locator("#flags button").click();
  await it.gone("#flags li");
});

scenario("a file's edit wins by any key and says so, but the same number is no edit", {}, async (it) => {
  await it.slider(SPEED).fill("5");
  await it.slider("kite.weights.orbit").fill("0.5");
  await it.shows("#unsaved-title", "2 unsaved");
  it.write(FILE, BEHAVIOUR.replace("3", "3.0").replace("vehicle", 'weights: { "main.orbit": 0.1 }, vehicle'));
  await it.shows("#flags li", "the files now say 0.1");
  await it.holds(it.box("main.orbit"), "0.1");
  await it.shows("#unsaved-title", "1 unsaved");
  await it.box("max_speed").focus();
  it.write(FILE, BEHAVIOUR.replace("3", "4"));
  await it.shows("#flags li", "max_speed = 5 was dropped: the files now say 4");
  await it.holds(it.box("max_speed"), "4");
});

scenario(
  "a value from --set is marked, and so is an edit that it hides",
  { args: ["--set", `${SPEED}=1`] },
  async (it) => {
    await it.shows("#held", "max_speed is set to 1 from outside");
    it.write(FILE, BEHAVIOUR.replace("3", "4"));
    await it.shows("#flags li", "held at 1");
    await it.slider(SPEED).fill("2");
    await it.page.keyboard.press("Control+s");
    await it.gone("#held li");
    await it.holds(it.box("max_speed"), "2");
  },
);

scenario("a box shows the value in use, whatever is typed", {}, async (it) => {
  const type = async (key, text) => {
    await it.box(key).fill(text);
    await it.box(key).press("Enter");
  };
  for (const [key, text, notice, kept] of [
    ["tiny", "99", "at most 0.005", "0.001"],
    ["max_speed", "", "a number, such as", "3"],
    ["spot", "1,2,3,4", "two or three numbers", "(0, 0)"],
    ["spot", "1,,2", "not `1,,2`", "(0, 0)"],
  ]) {
    await type(key, text);
    await it.shows("#notice.failed", notice);
    await it.holds(it.box(key), kept);
  }
  await type("spot", "(0.1, 2)");
  await it.slider("kite.params.tiny").press("ArrowRight");
  await it.holds(it.box("tiny"), "0.00101");
  await it.box("range").fill("7");
  await it.page.keyboard.press("Control+s");
  await it.shows("#notice", "Saved");
  assert.match(it.read(FILE), /"range": 7, "tiny": 0.00101, "spot": \(0.1, 2\)/);
  await it.holds(it.box("spot"), "(0.1, 2)");
  await type("range", "");
  await it.holds(it.box("range"), "inf");
  await it.page.click("#save");
  await it.shows("#unsaved-title", "Nothing unsaved");
  assert.match(it.read(FILE), /"range": inf/);
});

scenario("while a script is broken the banner stays, sliders work and what shows is saved", {}, async (it) => {
  it.write(SCRIPT, BRAIN.replace("orbit", "orbt"));
  await it.shows("#banner", /kite\.lua:4[\s\S]*did you mean `orbit`/);
  await it.playTo((await it.seconds()) + 0.3);
  await it.pause();
  await it.slider(SPEED).fill("2");
  await it.page.click("#save");
  await it.shows("#notice", "Saved");
  await it.frames();
  assert.deepEqual([await it.box("max_speed").inputValue(), it.read(FILE)], ["2", BEHAVIOUR.replace("3", "2")]);
  assert.ok(await it.page.locator("#banner").isVisible());
  it.write(SCRIPT, BRAIN);
  await it.gone("#banner");
  await it.holds(it.box("max_speed"), "2");
});

scenario("all that is unsaved is listed, and nothing moves under the pointer", {}, async (it) => {
  await it.slider("kite.vehicle.response_time").fill("0.3");
  await it.slider("kite.vehicle.solid").click();
  await it.page.selectOption("#behaviour", "deer");
  await it.slider("deer.vehicle.max_speed").fill("2");
  await it.shows("#revert", "Revert all 3");
  await it.page.click("#unsaved-title");
  await it.page.getByLabel("Revert kite.vehicle.solid").click();
  await it.shows("#unsaved-list", "deer.vehicle.max_speed: 6 → 2");
  await it.page.click("#revert");
  await it.shows("#notice", "Reverted kite.vehicle.response_time, deer.vehicle.max_speed.");
});

scenario("in an empty folder, Save makes a pack and keeps the tuning", { files: {}, args: ["seek"] }, async (it) => {
  await it.shows("#held", "Save will make one");
  await it.slider("seeker.vehicle.max_speed").fill("2");
  await it.page.click("#save");
  await it.shows("#notice", "Saved behaviours/seeker.ron");
  await it.holds(it.box("max_speed"), "2");
  it.write("behaviours/seeker.ron", it.read("behaviours/seeker.ron").replace("2", "1"));
  await it.holds(it.box("max_speed"), "1");
});

const FAILING = {
  ...KITE,
  "behaviours/v1.2.ron": '(script: "bad")',
  "scripts/brains/bad.lua": "return brain { think = function(me) error('no') end }",
};
const SCENES = { "scenes/later.ron": "(agents: oops)", "scenes/noisy.ron": SCENE.replace("kite", "v1.2") };

scenario("a banner goes when its cause does, and no sooner", { files: { ...FAILING, ...SCENES } }, async (it) => {
  await it.slider(SPEED).fill("2");
  renameSync(join(it.pack, FILE), join(it.pack, "behaviours/hawk.ron"));
  await it.shows("#banner", "agents still use it");
  await it.page.click("#save");
  await it.shows("#notice.failed", "has gone");
  it.write("scenes/kite.ron", SCENE.replace("kite", "hawk"));
  await it.gone("#banner");
  await it.shows("#flags li", "the files no longer have it");
  await it.page.selectOption("#scene", "later");
  await it.shows("#banner", "later.ron");
  it.write("scenes/later.ron", "()");
  await it.shows("#clock", "0 agents");
  await it.gone("#banner");
  await it.page.selectOption("#scene", "noisy");
  await it.shows("#banner", "bad.lua");
  await it.pause();
  await it.slider("v1.2.vehicle.max_speed").fill("2");
  await it.shows("#unsaved-title", "1 unsaved");
  assert.ok(await it.page.locator("#banner").isVisible());
  await it.page.selectOption("#scene", "kite");
  await it.gone("#banner");
});
