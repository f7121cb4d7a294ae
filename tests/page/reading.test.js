// The world says who is who, and the page can be read at any size.
import assert from "node:assert/strict";
import { KITE, scenario } from "./rig.js";

const colours = (it) =>
  it.page
    .locator("#legend li")
    .evaluateAll((all) => all.map((li) => `${li.textContent} ${li.firstChild.style.background}`));

const files = {
  "behaviours/bush.ron": '(look: (colour: "#6b4", shape: Dot), vehicle: (radius: 3))',
  "scenes/s.ron": `(bounds: (min: (-10, -8), max: (10, 8)), agents: [
    (behaviour: "bush"), (behaviour: "walker", team: "red", position: (-8, 0)), (behaviour: "walker", team: "blue", position: (8, 0)),
  ], timeline: [(at: 0.2, every: 0.2, until: 1, action: Spawn((behaviour: "player", position: (0, 7))))],
  measures: { "pace": MeanSpeed() }, expect: [Count(tag: "player", at_most: 9)])`,
};

scenario("looks and teams colour the world, and a look is edited live", { files }, async (it) => {
  await it.shows("#legend", "player 5");
  assert.deepEqual(await colours(it), [
    "bush 1 rgb(102, 187, 68)",
    "player 5 rgb(255, 255, 255)",
    "walker (blue) 1 rgb(108, 197, 240)",
    "walker (red) 1 rgb(240, 118, 110)",
  ]);
  const [metre, box] = [await it.metres(), await it.page.locator("#view").boundingBox()];
  const opacityAt = (east, north) =>
    it.page.locator("#view").evaluate(
      (view, [x, y]) => view.getContext("2d").getImageData(x, y, 1, 1).data[3],
      metre(east, north).map((at, axis) => at - [box.x, box.y][axis]),
    );
  assert.deepEqual([await opacityAt(0, 2.8), await opacityAt(2.2, 2.2)], [255, 0]);
  it.write("behaviours/bush.ron", '(look: (colour: "#0000ff", shape: Box), vehicle: (radius: 3))');
  await it.until(() => document.querySelector("#legend .swatch").style.background === "rgb(0, 0, 255)");
  await it.frames();
  assert.equal(await opacityAt(2.15, 2.15), 255);
  await it.page.selectOption("#colouring", "team");
  await it.shows("#legend li", /^red 1$/);
});

scenario("plots and expectations have numbers, and follow a rewind", { files }, async (it) => {
  await it.shows("#plots figure", "player5");
  await it.shows("#plots figure", "pace0");
  await it.page.click("[data-panel=measures]");
  await it.shows("#expectations", "It is 5 now.");
  await it.page.click("#restart");
  await it.playTo(1.5);
  await it.page.locator("#rewind").press("Home");
  await it.shows("#plots figure", "player0");
  assert.ok(await it.page.locator("#charts").isHidden());
});

const FLOOD = {
  ...KITE,
  "scripts/brains/kite.lua": 'return brain { think = function(me) me:emit("tick") end }',
  "scenes/kite.ron": '(agents: [(behaviour: "kite", count: 20, ring: 9)])',
};

scenario(
  "the timeline tells of its marks, and the log reaches as far back as it does",
  { files: FLOOD },
  async (it) => {
    await it.playTo(2.5);
    await it.pause();
    await it.page.locator("#rewind").hover({ position: { x: 200, y: 10 } });
    await it.shows("#hovered", /s.#\d+.emitted tick/);
    await it.page.locator("#rewind").click({ position: { x: 200, y: 10 } });
    await it.frames();
    assert.ok((await it.seconds()) < 1.5);
    await it.shows("#newest", "emitted tick");
  },
);

const FAR = {
  "scenes/s.ron":
    '(agents: [(behaviour: "walker", count: 9, ring: 5, target: Offset((1000, 0))), (behaviour: "player", velocity: (400, 0))])',
};

scenario("neither a far target nor a runaway shrinks the world", { files: FAR }, async (it) => {
  await it.pause();
  await it.page.click("#restart");
  await it.shows("#clock", "0.00 s");
  await it.page.click("#fit");
  await it.shows("#scale", /^[25] m$/);
  await it.page.click("#pause");
  await it.playTo(2);
  await it.shows("#strays", "1 agent out of view");
  assert.ok(Number.parseFloat(await it.page.textContent("#scale")) <= 20);
});

scenario("panels are resized, and a phone shows all of it", {}, async (it) => {
  const width = async (selector) => (await it.page.locator(selector).boundingBox()).width;
  await it.drag([1280 - 380, 300], [700, 300]);
  assert.equal(await width("aside"), 580);
  await it.page.setViewportSize({ width: 360, height: 740 });
  await it.select();
  // Some browsers take room for a scroll bar.
  const [room, used] = await it.page.evaluate(() => [document.body.clientWidth, document.documentElement.scrollWidth]);
  assert.deepEqual([await width("#view"), used, room > 340], [room, room, true]);
  await it.page.click("#restart");
  await it.page.locator("#rewind").click();
});

const MODDED = {
  "scripts/brains/sleeper.lua":
    'return brain { states = { sleep = { brain = "use_spot", params = { tag = "bed", seconds = 99 } } } }',
  "scripts/patches/snore.lua":
    'return patch("sleeper", { think = function(me) world.sees(me.position, vec(9, 9)) end })',
  "behaviours/sleeper.ron": '(script: "sleeper")',
  "scenes/s.ron": '(agents: [(behaviour: "sleeper"), (behaviour: "colony/bed", position: (3, 0))])',
};

scenario(
  "patches, sub-brains and holders are shown, and a watch ends with its agent",
  { files: MODDED },
  async (it) => {
    await it.select();
    await it.shows("#states", "the brain use_spot");
    await it.shows("#states .claim", "on agent 1");
    await it.page.click("#makers summary");
    await it.shows("#brain-files", /snore.lua patch, from this folder.*use_spot.lua sub-brain, from <built-in>/);
    await it.page.getByLabel("Pause when it enters sleep", { exact: true }).click();
    await it.shows("#flags li", "Pauses when");
    await it.page.click("#remove");
    await it.gone("#flags li");
  },
);
