// One history of edits, questions before anything is dropped, and errors that keep to their moment.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { BEHAVIOUR, BRAIN, KITE, scenario } from "./rig.js";

const YARD = `(
    bounds: (min: (-10, -8), max: (10, 8), edge: Solid),
    obstacles: [
        Circle(centre: (-6, 0), radius: 1), // the well
        Circle(centre: (-2, 0), radius: 1),
        Circle(centre: (2, 0), radius: 1),
        Circle(centre: (6, 0), radius: 1),
    ],
    agents: [(behaviour: "player", position: (0, 5))],
)
`;
const files = { ...KITE, "scenes/kite.ron": YARD };

async function ground(it) {
  const at = await it.metres();
  await it.page.click("[data-panel=ground]");
  const addCircle = async (x, y) => {
    await it.page.selectOption("#tool", "circle");
    await it.drag(at(x, y), at(x + 1, y));
  };
  return { at, addCircle };
}

scenario("values, ground, moves and saves are undone and redone in order", { files }, async (it) => {
  const undo = async (words) => {
    await it.page.locator("#view").press("Control+z");
    await it.shows("#notice", `Undid ${words}`);
  };
  await it.page.selectOption("#behaviour", "kite");
  await it.box("max_speed").fill("7");
  await it.page.keyboard.press("Enter");
  const { at, addCircle } = await ground(it);
  await addCircle(0, -5);
  await it.page.click("[data-panel=tune]");
  await it.select();
  await it.drag(at(0, 5), at(4, 5));
  await it.shows("#agent-motion", "(4.0, 5.0)");
  await undo("the move of agent 0");
  await it.shows("#agent-motion", "(0.0, 5.0)");
  await undo("the new obstacle");
  await undo("the change to kite.vehicle.max_speed");
  await it.shows("#unsaved-title", "Nothing unsaved");
  for (let count = 0; count < 3; count++) await it.page.click("#redo");
  await it.shows("#agent-motion", "(4.0, 5.0)");
  await it.page.click("#revert");
  await undo("the revert");
  await it.shows("#unsaved-title", "2 unsaved");
  await it.page.click("#save");
  await it.shows("#unsaved-title", "Nothing unsaved");
  const read = () => [it.read("behaviours/kite.ron"), it.read("scenes/kite.ron")];
  const saved = read();
  await undo("the save");
  assert.deepEqual(read(), [BEHAVIOUR, YARD]);
  await it.page.click("#redo");
  await it.shows("#notice", "Redid the save");
  assert.deepEqual(read(), saved);
  assert.match(saved.join(), /max_speed: 7[\s\S]*\(0, -5\)/);
  it.write("behaviours/kite.ron", BEHAVIOUR.replace("3", "9"));
  await it.page.click("#undo");
  await it.shows("#notice.failed", "has been edited since");
});

scenario("a slip moves nobody, and undo brings a dropped future back", { files }, async (it) => {
  const at = await it.metres();
  await it.playTo(1);
  await it.pause();
  const end = await it.seconds();
  await it.page.locator("#rewind").press("Home");
  await it.drag(at(0, 5), [at(0, 5)[0] + 5, at(0, 5)[1]]);
  assert.ok(await it.page.locator("#undo").isDisabled());
  await it.drag(at(0, 5), at(3, 5));
  await it.shows("#notice", "Undo brings it back");
  await it.page.click("#undo");
  await it.frames();
  await it.page.locator("#rewind").press("End");
  await it.shows("#clock", `${end.toFixed(2)} s`);
});

scenario("another scene is opened only after a question, which every tab shows", { files }, async (it) => {
  await (await ground(it)).addCircle(0, -5);
  await it.page.selectOption("#scene", "seek");
  await it.shows("#question", "Open seek, and drop");
  await it.page.click("#no");
  await it.holds(it.page.locator("#scene"), "kite");
  await it.shows("#unsaved-title", "1 unsaved");
  await it.page.selectOption("#scene", "seek");
  await (await it.open()).page.click("#yes");
  await it.holds(it.page.locator("#scene"), "seek");
});

scenario("the ground is saved again and again while a script is broken", { files }, async (it) => {
  const { addCircle } = await ground(it);
  it.write("scripts/brains/kite.lua", "return (");
  await it.shows("#banner", "kite.lua");
  for (const x of [-4, 4]) {
    await addCircle(x, -5);
    await it.shows("#unsaved-title", "1 unsaved");
    await it.page.click("#save");
    await it.shows("#unsaved-title", "Nothing unsaved");
  }
  it.write("scripts/brains/kite.lua", BRAIN);
  await it.gone("#banner");
  assert.deepEqual(it.read("scenes/kite.ron").match(/\S+, -5\)/g), ["(-4, -5)", "(4, -5)"]);
});

scenario("after a save nothing stays picked, and nothing empty is added", { files }, async (it) => {
  const { at } = await ground(it);
  await it.page.mouse.click(...at(-6, 0));
  await it.page.keyboard.press("Delete");
  await it.page.mouse.click(...at(2, 0));
  await it.shows("#picked", "A circle");
  await it.page.click("#save");
  await it.gone("#picked", "A circle");
  assert.equal(it.read("scenes/kite.ron"), YARD.replace(/.*the well\n/, ""));
  await it.page.selectOption("#tool", "box");
  await it.drag(at(0, -5), at(3, -5));
  await it.shows("#notice.failed", "no size");
});

const FRAIL = {
  "scripts/brains/kite.lua":
    "return brain { params = { gain = 1 }, think = function(me, p) me.memory.n = (me.memory.n or 1) * 1 assert(p.gain < 5) end }",
  "behaviours/kite.ron": '(script: "kite")',
  "scenes/kite.ron": '(agents: [(behaviour: "kite", count: 2, ring: 3)])',
};

scenario("an error belongs to its run and its moment", { files: FRAIL }, async (it) => {
  const enter = async (box, text) => {
    await box.fill(text);
    await box.press("Enter");
  };
  await it.playTo(0.5);
  await enter(it.box("gain"), "4000");
  await it.shows("#banner", "assertion failed");
  await enter(it.box("gain"), "1");
  await it.gone("#banner");
  assert.equal(await it.slider("kite.params.gain").getAttribute("max"), "4");
  await it.select();
  await it.page.click("#memory-title");
  await enter(it.page.getByLabel("Memory n"), '"text"');
  await it.shows("#banner", "arithmetic");
  await it.playTo((await it.seconds()) + 0.3);
  await it.page.locator("#rewind").press("Home");
  await it.gone("#banner");
  await it.gone("#newest", "kite.lua");
  await it.page.locator("#rewind").press("End");
  await it.shows("#banner", "arithmetic");
  await it.page.click("#close-banner");
  await it.gone("#banner");
  await it.page.click("#restart");
  await it.gone("#newest", "kite.lua");
  await enter(it.box("think_interval"), "-1");
  await it.shows("#notice.failed", "`think_interval`");
});

scenario("what is half typed is not sent when another tab selects another agent", { files: FRAIL }, async (it) => {
  await it.select();
  await it.page.click("#memory-title");
  const other = await it.open();
  await it.page.getByLabel("Memory n").fill("12");
  await other.page.locator("#view").press("n");
  await it.shows("#agent-name", "kite 1");
  await other.page.locator("#view").press("p");
  await it.shows("#agent-name", "kite 0");
  await it.holds(it.page.getByLabel("Memory n"), "1");
  await it.page.fill("#new-key", " ");
  await it.page.fill("#new-value", "1");
  await it.page.keyboard.press("Enter");
  await it.shows("#notice.failed", "needs a name");
});

scenario("the page notices a command that is suspended", {}, async (it) => {
  it.game.kill("SIGSTOP");
  await it.shows("#banner", "not answering").finally(() => it.game.kill("SIGCONT"));
  await it.gone("#banner");
});

function lock(pack) {
  chmodSync(pack, 0o755);
  chmodSync(join(pack, "behaviours/kite.ron"), 0o666);
  chmodSync(join(pack, "behaviours"), 0o555);
}

scenario("a folder that cannot be written loses no value", { prepare: lock, isUnprivileged: true }, async (it) => {
  await it.slider("kite.vehicle.max_speed").fill("2");
  await it.page.click("#save");
  await it.shows("#notice.failed", "Cannot write behaviours/kite.ron");
  await it.shows("#unsaved-title", "1 unsaved");
  assert.equal(it.read("behaviours/kite.ron"), BEHAVIOUR);
  chmodSync(join(it.pack, "behaviours"), 0o777);
  await it.page.click("#save");
  await it.shows("#notice", "Saved");
});
