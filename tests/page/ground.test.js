// Levels, and editing obstacles and regions.
import assert from "node:assert/strict";
import { BRAIN, KITE, scenario } from "./rig.js";

const YARD = `// A yard.
(
    bounds: (min: (-10, -8), max: (10, 8), edge: Solid),
    obstacles: [
        Circle(centre: (0, 0), radius: 1), // the well
        // The timeline needs this one.
        Wall(name: "door", from: (5, -1), to: (5, 1)),
    ],
    agents: [(behaviour: "player", position: (-9, -7))],
    timeline: [(at: 900, action: RemoveObstacle("door"))],
)
`;
/** As far as the view zooms to fit. */
const METRE = 32;

scenario(
  "the ground is edited, outlasts a restart, and is saved with its comments",
  { files: { "scenes/s.ron": YARD } },
  async (it) => {
    const [x, y] = await it.middle();
    const at = (east, north) => [x + east * METRE, y - north * METRE];
    await it.page.click("[data-panel=ground]");
    await it.page.mouse.click(...at(5, 0));
    await it.shows("#picked", "A wall.");
    await it.page.keyboard.press("Delete");
    await it.shows("#notice.failed", "timeline names this one, at scenes/s.ron:10");
    await it.shows("#unsaved-title", "Nothing unsaved");

    await it.drag(at(0, 0), at(-2, 3));
    await it.page.selectOption("#tool", "wall");
    await it.drag(at(1, 1), at(3, 1));
    await it.page.selectOption("#tool", "region");
    await it.drag(at(-5, -5), at(-3, -2));
    await it.page.click("#restart");
    await it.page.selectOption("#tool", "move");
    await it.frames();
    await it.page.mouse.click(...at(-4, -3));
    await it.shows("#picked", "The region swamp: cost 3, speed 0.5.");
    await it.page.click("#save");
    await it.shows("#notice", "Saved scenes/s.ron");
    const region = '(name: "swamp", points: [(-5, -5), (-3, -5), (-3, -2), (-5, -2)], cost: 3, speed: 0.5)';
    const expected = YARD.replace("(0, 0)", "(-2, 3)")
      .replace("(5, 1)),\n", "(5, 1)),\n        Wall(from: (1, 1), to: (3, 1)),\n")
      .replace(/\)\n$/, `    regions: [${region}],\n)\n`);
    assert.equal(it.read("scenes/s.ron"), expected);

    await it.frames();
    await it.drag(at(-2, 3), at(-2, 5));
    await it.shows("#unsaved-title", "1 unsaved");
    it.write("scenes/s.ron", YARD);
    await it.shows("#question", "The scene's file has changed");
    await it.page.click("#yes");
    await it.shows("#unsaved-title", "Nothing unsaved");
  },
);

scenario("a removal that is reverted stays so in the past", { files: { "scenes/s.ron": YARD } }, async (it) => {
  const middle = await it.middle();
  await it.page.click("[data-panel=ground]");
  await it.page.mouse.click(...middle);
  await it.shows("#picked", "A circle");
  await it.page.keyboard.press("Delete");
  await it.playTo((await it.seconds()) + 0.5);
  await it.pause();
  await it.page.click("#revert");
  await it.shows("#unsaved-title", "Nothing unsaved");
  for (let count = 0; count < 3; count++) await it.page.locator("#rewind").press("ArrowLeft");
  await it.frames();
  await it.page.mouse.click(middle[0], middle[1] + 4 * METRE);
  await it.gone("#picked", "A circle");
  await it.page.mouse.click(...middle);
  await it.shows("#picked", "A circle");
});

const BOG = '(name: "bog", points: [(2, 2), (6, 2), (6, 6), (2, 6)], cost: 2)';
const BOGGY = YARD.replace('900, action: RemoveObstacle("door")', `0.5, action: AddRegion(${BOG})`);

scenario("a reverted region is not taken for the timeline's", { files: { "scenes/s.ron": BOGGY } }, async (it) => {
  const [x, y] = await it.middle();
  await it.pause();
  await it.page.click("#restart");
  await it.shows("#clock", "0.00 s");
  await it.page.click("[data-panel=ground]");
  await it.page.selectOption("#tool", "region");
  await it.drag([x - 150, y + 150], [x - 100, y + 100]);
  await it.page.selectOption("#tool", "move");
  await it.page.click("#revert");
  await it.page.click("#restart");
  await it.frames();
  await it.page.click("#pause");
  await it.playTo(1);
  await it.pause();
  await it.page.locator("#rewind").press("ArrowLeft");
  await it.frames();
  await it.page.mouse.click(x + 4 * METRE, y - 4 * METRE);
  await it.shows("#picked", "The region bog");
});

scenario(
  "a scene saved while a script is broken is waited for",
  { files: { ...KITE, "scenes/kite.ron": YARD } },
  async (it) => {
    const [x, y] = await it.middle();
    it.write("scripts/brains/kite.lua", "return (");
    await it.shows("#banner", "kite.lua");
    await it.page.click("[data-panel=ground]");
    await it.drag([x, y], [x - 4 * METRE, y]);
    await it.page.click("#save");
    await it.shows("#notice", "Saved");
    await it.page.click("#restart");
    await it.frames();
    await it.page.mouse.click(x + 5 * METRE, y);
    await it.shows("#picked", "A wall");
    await it.page.mouse.click(x - 4 * METRE, y);
    await it.shows("#picked", "A circle");
    it.write("scripts/brains/kite.lua", BRAIN);
    await it.gone("#banner");
    await it.frames();
    await it.drag([x - 4 * METRE, y], [x - 5 * METRE, y]);
    await it.page.click("#save");
    await it.shows("#unsaved-title", "Nothing unsaved");
    assert.equal(it.read("scenes/kite.ron"), YARD.replace("(0, 0)", "(-5, 0)"));
  },
);

scenario("a built-in scene is saved with its level", { files: KITE, args: ["keep"] }, async (it) => {
  const [x, y] = await it.middle();
  await it.page.click("[data-panel=ground]");
  await it.page.selectOption("#tool", "circle");
  await it.drag([x + 100, y + 40], [x + 110, y + 40]);
  await it.page.click("#save");
  await it.shows("#notice", "scenes/keep.ron");
  await it.shows("#unsaved-title", "Nothing unsaved");
  assert.match(it.read("scenes/keep.ron"), /Circle/);
  assert.match(it.read("scenes/keep.obj"), /^v /m);
});

scenario("a floor is chosen, and what is put there goes on it", { files: {}, args: ["keep"] }, async (it) => {
  await it.pause();
  await it.page.click("#restart");
  await it.shows("#clock", "0.00 s");
  await it.shows("#legend", "sentry");
  await it.page.selectOption("#floor", { index: 1 });
  await it.gone("#legend li", "sentry");
  const [x, y] = await it.middle();
  for (const [floor, height] of [
    [1, /, 0\.\d\)/],
    [2, /, 3\.\d\)/],
  ]) {
    await it.page.selectOption("#floor", { index: floor });
    await it.page.mouse.move(x + 100, y + 40);
    await it.page.keyboard.press("a");
    await it.shows("#agent-name", new RegExp(` ${3 + floor}$`));
    await it.shows("#agent-motion", height);
  }
});

const STREAMED = {
  "scenes/floor.obj": "v 0 0 0\nv 20 0 0\nv 20 20 0\nv 0 20 0\nf 1 2 3 4\n",
  "scenes/s.ron": `(
    pieces: { "only": (file: "floor.obj", up: Z) },
    agents: [(behaviour: "walker", position: (5, 5))],
    timeline: [(at: 0.1, action: RemoveLevel("only"))],
  )`,
};

scenario("an agent whose piece of level has gone is shown as suspended", { files: STREAMED }, async (it) => {
  await it.select();
  await it.shows("#agent-motion", "suspended");
});
