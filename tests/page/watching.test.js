// The page shows the simulation as it is, and nothing that never happened.
import assert from "node:assert/strict";
import { KITE, MARKUP, SCENE, scenario } from "./rig.js";

scenario("a stack is shown as text, and a mute or a solo is always in sight", {}, async (it) => {
  await it.select();
  await it.shows("#agent-name", "kite 0 (a)");
  await it.shows("#stack li", /orbit.*1\.00/);
  await it.shows("#stack li", MARKUP);
  await it.page.getByLabel("Mute orbit").click();
  await it.shows("#agent-motion", /^0\.00 m\/s/);
  await it.page.getByLabel(`Solo ${MARKUP}`).click();
  await it.page.getByLabel(/^End: Solo/).click();
  await it.page.keyboard.press("Escape");
  await it.gone("#flags li", "Solo");
  await it.shows("#flags li", "Muted: kite/main.orbit");
  await it.page.click("#restart");
  await it.gone("#flags li");
});

const HUNT = '(agents: [(behaviour: "deer"), (behaviour: "decoy_wolf", position: (20, 0), velocity: (-8, 0))])';

scenario(
  "a rewind forgets the old future, and keeps what is done while paused",
  { files: { "scenes/s.ron": HUNT } },
  async (it) => {
    // On a slow machine the wolf may have come already.
    await it.pause();
    await it.page.click("#restart");
    await it.shows("#clock", "0.00 s");
    await it.select();
    await it.page.click("#changes summary");
    await it.page.getByLabel("Pause when it enters run").click();
    await it.page.click("#pause");
    await it.shows("#flags li", "Paused: agent 0 entered run.");
    await it.shows("#agent-target", "decoy_wolf 1");
    const entered = await it.seconds();
    await it.shows("#transitions", `${entered.toFixed(2)} sgraze → run`);
    await it.page.getByLabel(/^End: Pauses/).click();
    await it.page.locator("#strip").click({ position: { x: 3, y: 5 } });
    await it.page.locator("#view[data-ghosts=true]").waitFor();
    const early = await it.seconds();
    await it.page.locator("#rewind").press("ArrowRight");
    await it.playTo(early + 0.01);
    await it.page.click("#pause");
    await it.playTo(entered + 0.2);
    await it.pause();
    assert.equal(await it.page.locator("#transitions dd").count(), 1);

    await it.page.locator("#rewind").press("Home");
    await it.shows("#agent-state", "graze");
    await it.page.keyboard.press("n");
    await it.shows("#agent-name", "decoy_wolf");
    await it.page.keyboard.press("Delete");
    await it.shows("#clock", "1 agent");
    await it.page.keyboard.press(" ");
    await it.select();
    await it.playTo(entered + 0.2);
    await it.pause();
    assert.equal(await it.page.locator("#transitions dd").count(), 0);
    await it.page.click("#spawn");
    await it.shows("#clock", "2 agents");
    await it.page.locator("#rewind").press("Home");
    await it.shows("#clock", "1 agent");
    await it.page.locator("#rewind").press("End");
    await it.shows("#clock", "2 agents");
  },
);

scenario("the picker names the scene, takes its own keys, and a button does not", {}, async (it) => {
  const other = await it.open();
  it.write("scenes/new.ron", SCENE.replace("position", "count: 3, position"));
  await it.playTo(0.6);
  await it.pause();
  await it.page.focus("#scene");
  await other.page.selectOption("#scene", "new");
  await it.holds(it.page.locator("#scene"), "new");
  await it.shows("#clock", "0.00 s, 3 agents");
  assert.equal(await it.page.textContent("#charts output"), "");
  await it.page.keyboard.press("n");
  await it.frames();
  assert.ok(await it.page.locator("#agent-name").isHidden());
  await it.select();
  await it.shows("#agent-name", "kite 0");
  await it.page.click("#step");
  await it.page.keyboard.press(" ");
  await it.shows("#pause", "Pause");
  it.write("scenes/new.ron", SCENE);
  await it.shows("#clock", "1 agent");
});

const STRAY = { "scenes/s.ron": '(agents: [(behaviour: "player"), (behaviour: "player", velocity: (60, 0))])' };

scenario("the view keeps everyone in it, or else says who is out", { files: STRAY }, async (it) => {
  await it.playTo(1);
  await it.pause();
  const [x, y] = await it.middle();
  await it.drag([x, y + 100], [x, y + 110]);
  assert.ok(await it.page.locator("#strays").isHidden());
  await it.page.click("#pause");
  await it.shows("#strays", "1 agent out of view");
  await it.pause();
  await it.page.click("#strays");
  await it.page.setViewportSize({ width: 900, height: 800 });
  await it.frames();
  await it.drag([100, y + 100], [100, y + 110]);
  assert.ok(await it.page.locator("#strays").isHidden());
});

const ARRIVED = { "scenes/s.ron": '(agents: [(behaviour: "arriver", target: Point((0, 0)))])' };

scenario("an agent on its target can be dragged and held, and so can the target", { files: ARRIVED }, async (it) => {
  const [x, y] = await it.middle();
  await it.page.mouse.click(x, y);
  await it.shows("#agent-name", "arriver 0");
  await it.page.keyboard.down("Alt");
  await it.page.mouse.down();
  await it.page.keyboard.up("Alt");
  await it.page.mouse.move(x + 120, y, { steps: 3 });
  await it.shows("#agent-motion", "(5.0, 0.0)");
  await it.playTo((await it.seconds()) + 1);
  assert.match(await it.page.textContent("#agent-motion"), /\(5\.0, 0\.0\)/);
  await it.page.mouse.up();
  await it.shows("#agent-motion", /^0\.00 m\/s at \(-?0\.[01], -?0\.0\)/);
  await it.drag([x, y], [x - 48, y]);
  await it.shows("#agent-target", "(-2.0, 0.0)");
});

const MIND = `print("${MARKUP} at load")
return brain {
  think = function(me) me.memory.mood, me.team.seen = me.memory.mood or 0.25, "${MARKUP}" me:nearest(1, "nobody") end,
  states = {
    sit = { score = function(me) return me.memory.mood end, claim = function() return "bench" end, cooldown = 500,
            enter = function(me) print("sat") end, steer = { "stop", target = function(me) return table.pack(me)[1] end } },
    ["${MARKUP}"] = { score = 0.1, start = "pace", states = { pace = { lasts = 500, steer = "stop" } } },
  },
}`;
const MINDS = {
  ...KITE,
  "scripts/brains/kite.lua": MIND,
  "scenes/kite.ron": `(steps: 9000, agents: [(behaviour: "kite", count: 2, ring: 2)],
    measures: { "mood": Mean(key: "mood") }, expect: [NoStalls, Count(states: ["sit"], at_most: 0), Emits(name: "never")])`,
};

scenario("a mind, the log, the measures and what is compiled are live", { files: MINDS }, async (it) => {
  await it.shows("#log-tab", "1 ⚠");
  await it.page.click("#newest");
  await it.shows("#log li", `${MARKUP} at load`);
  await it.page.fill("#filter", "print sat");
  await it.gone("#log li", "at load");
  await it.page.locator("#log button").click();
  await it.shows("#states .active", /sit0\.25/);
  await it.shows("#states .claim", "1 of 1 heldagent 0");
  await it.shows("#stack li", "in the VM");
  await it.page.click("[data-panel=compiled]");
  await it.shows("#compiled li", /sit\.stop is in the VM.*kite\.lua:6/);
  await it.page.click("[data-panel=measures]");
  await it.shows("#expectations", /so farNoStallsfailedCount.*the count was 1.*not yetEmits/);
  await it.page.click("#team-title");
  await it.shows("#team", MARKUP);
  await it.page.click("#memory-title");
  await it.page.getByLabel("Memory mood").fill("-0.75");
  await it.page.keyboard.press("Enter");
  await it.shows("#states", /cools for \d+/);
  await it.shows("#states .active", /paceends in \d+/);
  await it.shows("#measures", "mood-0.25");
  await it.page.fill("#new-key", "age");
  await it.page.fill("#new-value", "7");
  await it.page.keyboard.press("Enter");
  await it.shows("#memory", "age");
});

scenario("an error that has been mended is no longer the newest line", {}, async (it) => {
  it.write("scripts/brains/kite.lua", "return (");
  await it.shows("#newest", "not reloaded");
  it.write("scripts/brains/kite.lua", KITE["scripts/brains/kite.lua"]);
  await it.gone("#newest", "not reloaded");
});

const THRONG = {
  "behaviours/ant.ron": '(script: "stop")',
  "behaviours/giant.ron": '(script: "stop", vehicle: (radius: 20))',
  "scenes/throng.ron": `(bounds: (min: (0, 0), max: (400, 400)), agents: [
    (behaviour: "ant", count: 2000, area: (min: (10, 10), max: (190, 190))),
    (behaviour: "giant", position: (300, 300)),
  ])`,
};

scenario("a throng is drawn where it stands, beside what is large", { files: THRONG }, async (it) => {
  // Pixels of a legend entry's colour in each quarter of the view, in reading order.
  const quarters = (name) =>
    it.page.locator("#legend li", { hasText: name }).evaluate((entry) => {
      const colour = entry.firstChild.style.background.match(/\d+/g).map(Number);
      const view = document.getElementById("view");
      const { data, width, height } = view.getContext("2d").getImageData(0, 0, view.width, view.height);
      const counts = [0, 0, 0, 0];
      for (let at = 0; at < width * height; at++) {
        if (![...colour, 255].every((channel, index) => data[4 * at + index] === channel)) continue;
        counts[(at % width < width / 2 ? 0 : 1) + (at / width < height / 2 ? 0 : 2)]++;
      }
      return counts.map((count) => (count > 200 ? "many" : count));
    });
  await it.frames();
  assert.deepEqual(await quarters("ant 2000"), [0, 0, "many", 0]);
  assert.deepEqual(await quarters("giant"), [0, "many", 0, 0]);

  // Half of it goes over the left edge, and none may stay behind or come round to the right.
  const [x, y] = await it.middle();
  await it.drag([x + 100, y + 290], [x - 200, y - 10]);
  assert.deepEqual(await quarters("ant 2000"), ["many", 0, 0, 0]);
  await it.shows("#strays", "out of view");
});
