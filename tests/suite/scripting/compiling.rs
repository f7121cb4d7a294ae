//! What is compiled, how a modder is told what is not, and that neither shows in a run.
//! `src/simulation/twins.rs` compares the two ways on random brains.

use moonsteer::{Builder, Level, Simulation};
use serde_json::Value as Json;

use crate::support::*;

const SCENE: &str =
    r#"(steps: 20, agents: [(behaviour: "it", count: 60, area: (min: (0, 0), max: (15, 15)), speed: 1)])"#;

fn folder(brain: &str) -> Folder {
    Folder::with(&[
        ("scripts/brains/it.lua", brain),
        ("behaviours/it.ron", r#"(script: "it")"#),
        ("scenes/many.ron", SCENE),
    ])
}

/// What `run --json` says of each entry and hook, once it has given one hash both ways.
fn report(brain: &str) -> Json {
    let folder = folder(brain);
    let [compiled, in_vm] = ["", "--no-compile"].map(|flag| {
        serde_json::from_str::<Json>(&folder.moonsteer(&format!("run many --json {flag}")).out).unwrap()
    });
    assert_eq!(compiled["hash"], in_vm["hash"]);
    assert!(in_vm["compiled"].as_object().unwrap().values().all(Json::is_string));
    compiled["compiled"].clone()
}

/// The verdict on a `desire` whose body is on line 3.
fn verdict(top: &str, body: &str) -> Json {
    report(&format!("{top}\nreturn brain {{ steer = function(me, p, target, own)\n{body}\nend }}"))["it/main.#0"]
        .clone()
}

fn assert_hindered(top: &str, body: &str, line: usize, reason: &str) {
    let verdict = verdict(top, body);
    let text = verdict.as_str().unwrap_or("compiled");
    assert!(text.contains(&format!("it.lua:{line}: it ")) && text.contains(reason), "{body:.80}: {verdict}");
    assert!(text.contains("; "), "it gives no advice: {verdict}");
}

#[test]
fn ordinary_lua_is_compiled_wherever_a_brain_has_it() {
    let report = report(
        "local arrival = require('lib.arrival')
        local REACH, BANDS = 2 * 2, { 1, 2, 4 }
        local function falloff(gap) return gap < 1 and 1 or 1 / gap ^ 2 end
        local function shy(me, p, target, own)
          local away = vec(0, 0)
          for _, other in me:neighbours(REACH) do
            local offset = me.position - other.position
            if other.speed > BANDS[1] then continue end
            away += direction(offset) * falloff(length(offset))
          end
          own.last = lerp(own.last or away, away, 0.5)
          return length(own.last) > 0 and own.last or arrival.halt(me)
        end
        return brain { start = 'live', states = { live = {
          think = function(me) me.memory.company = #me:neighbours(2) end,
          states = {
            calm = { score = function(me) return 2 - me.memory.company end, steer = shy },
            flee = { score = 1, done = function(me) return me.time_in_state > 9 end,
                     steer = { 'flee', target = function(me) return me:nearest(5) end } },
          },
        } } }",
    );
    let keys: Vec<_> =
        report.as_object().unwrap().iter().filter(|(_, it)| **it == true).map(|(key, _)| key).collect();
    assert_eq!(keys.len(), 5, "{report}");
    assert_eq!(report["it/flee.flee"], true);
}

#[test]
fn the_shipped_recipes_are_compiled_for_a_crowd() {
    for (scene, recipes) in [
        ("meadow", ["wander", "separation", "avoid_obstacles"].as_slice()),
        ("murmuration", &["alignment", "cohesion"]),
        ("crossing", &["go_to"]),
        ("circle", &["arrive"]),
        ("river", &["follow_field"]),
    ] {
        let summary = &moonsteer(ROOT, &["run", scene, "--json", "--steps", "300"]).json()[0];
        let compiled = summary["compiled"].as_object().unwrap();
        assert!(compiled.values().all(|verdict| *verdict == true), "{scene}: {compiled:?}");
        for recipe in recipes {
            assert!(
                compiled.keys().any(|key| key.ends_with(recipe)),
                "{scene}: {recipe} is not in {compiled:?}"
            );
        }
    }
}

#[test]
fn what_is_not_compiled_has_its_line_and_reason() {
    assert_hindered("", "own.name = 'a' .. me.id", 3, "joins strings");
    assert_hindered("", "local list = {} table.insert(list, me)", 3, "library function");
    assert_hindered("", "local list = {} list.first = me", 3, "changes a table");
    assert_hindered("local calls = 0", "calls += 0", 3, "assigns a variable from outside");
    assert_hindered("local T = { 1 } local alias = T", "return vec(T[1], 0)", 3, "`table.freeze`");
    assert_hindered(
        "local function text(n) return tostring(n) end",
        "own.name = text(1)",
        1,
        "library function",
    );
    assert_hindered("", "if me.id % 10 > 0 then own.list = { 1 } end", 3, "stores or sends a table");
    assert_eq!(verdict("", "if me.id % 10 == 0 then own.name = 'a' .. me.id end"), true);
    assert_eq!(verdict("local T = table.freeze { 1 } local alias = T", "return vec(T[1], 0)"), true);
    assert_eq!(verdict("local SIZES = { big = 2 }", "own[me.id > 9 and 'a' or 'b'] = SIZES.big"), true);
    let listing = folder("return brain {\nsteer = function(me) print(me) end }").moonsteer("list").out;
    let line = listing
        .lines()
        .skip_while(|line| !line.starts_with("Not compiled"))
        .find(|line| line.contains("it/main.#0"));
    assert!(line.unwrap().contains("it.lua:2: it "), "{listing}");
}

#[test]
fn a_group_that_is_too_small_is_not_called_compiled_and_only_what_can_be_changed_is_listed() {
    let source =
        "return brain { enter = function(me) me.memory.name = 'a' .. me.id end, steer = 'keep_headway',
        think = function(me) THINK end }";
    let report_with = |think: &str| {
        let folder = folder(&source.replace("THINK", think));
        folder.moonsteer("run many --json --steps 70 --set it.think_interval=0.2").json()[0]["compiled"]
            .clone()
    };
    let lists_no_fault = |report: &Json| report.as_object().unwrap().values().all(|verdict| *verdict == true);
    let plain = report_with("me.memory.n = 1");
    assert!(plain.get("it/think()").is_none() && lists_no_fault(&plain), "{plain}");
    let hindered = report_with("if me.speed < 99 then me.memory.name = 'a' .. me.id end");
    assert!(hindered["it/think()"].as_str().unwrap().contains("it.lua:2: it joins strings; "), "{hindered}");
}

#[test]
fn a_huge_or_deeply_inlined_function_is_left_to_the_vm() {
    assert_hindered("", &format!("local n = 0 {} own.n = n", "n += me.id ".repeat(5_000)), 2, "too long");
    assert_hindered(
        "",
        &format!("own.n = {}me.id{}", "(1 + ".repeat(90), ")".repeat(90)),
        2,
        "nests too deeply",
    );
    let chain = |count: usize, calls: usize| {
        let link = |at| {
            format!("local function f{}(n) return n {} end ", at + 1, format!("+ f{at}(n)").repeat(calls))
        };
        format!("local function f0(n) return n end {}", (0..count).map(link).collect::<String>())
    };
    assert_hindered(&chain(40, 1), "own.n = f40(1)", 1, "calls too deeply");
    assert_hindered(&chain(12, 2), "own.n = f12(1)", 1, "too long, with all that it calls");
    assert_hindered(&chain(10, 3), "if me.id >= 0 then own.n = f10(1) end", 1, "runs for too long");
}

#[test]
fn work_that_agents_do_not_share_is_left_to_the_vm() {
    let names = "local T = {} for i = 1, 60 do T[i] = 's' .. i end table.freeze(T)";
    assert_hindered(
        names,
        "local a, x = T[me.id + 1] for i = 1, 200 do x = a == a end",
        3,
        "runs for too long",
    );
    let nested = format!("local x = 0 for i = 1, 300 do do {} end end", "x = x + 1 ".repeat(300));
    assert_hindered("", &nested, 3, "runs for too long");
}

#[test]
fn odd_corners_of_lua_give_one_result_either_way() {
    let zeros = "me.target = vec(0, 5) if world.time > 0 then me.target = vec(-0, 5) end
        local sign = math.sign(1 / me.target.position.x) me.target = vec(0, 5) return vec(sign, 0)";
    assert_eq!(verdict("", zeros), true);
    assert_eq!(
        verdict("", "me.target = vec(world.time > 0 and -0 or 0, 5) own.sign = 1 / me.target.position.x"),
        true
    );
    let top = "local T = { 1 } function pairs(t) t[1] = -1 return next, {} end";
    assert_hindered(
        top,
        "if me.id == 3 then for _ in pairs(T) do end end return vec(T[1], 0)",
        2,
        "replaces `pairs`",
    );
}

fn crowd(builder: Builder) -> Simulation {
    let mut sim = builder.build().unwrap();
    (0..40u8)
        .for_each(|number| _ = sim.spawn("it", at(f32::from(number % 8), f32::from(number / 8))).unwrap());
    sim
}

#[test]
fn an_error_names_the_same_place_either_way_and_keeps_the_effects_before_it() {
    let source = "local function risky(me) if me.id == 17 then\nreturn me.positon end end
        return brain { steer = function(me) me.memory.calls = (me.memory.calls or 0) + 1 me:emit('ran') return risky(me) end }";
    let [compiled, in_vm] = [true, false].map(|compiles| {
        let mut sim = crowd(brain(source).compile(compiles));
        let events = step(&mut sim);
        assert!(sim.agents().all(|agent| number(&sim, agent.id(), "calls") == 1.0));
        assert_eq!(emitted(&events, "ran").len(), 40);
        faults(&events).iter().map(|fault| fault.to_string()).collect::<Vec<_>>()
    });
    assert!(compiled == in_vm && compiled.len() == 1 && compiled[0].contains("it.lua:2"), "{compiled:?}");
}

#[test]
fn an_endless_loop_is_switched_off_either_way() {
    let source = "return brain { steer = blend { function(me) while me.id >= 0 do end end, 'wander' } }";
    let [compiled, in_vm] = [true, false].map(|compiles| {
        let mut sim = crowd(brain(source).compile(compiles));
        (format!("{:?}", faults(&step(&mut sim))), sim.hash())
    });
    assert!(compiled == in_vm && compiled.0.contains("ran out of fuel"), "{compiled:?}");
}

#[test]
fn behaviours_that_share_a_brain_keep_their_own_numbers() {
    let source = "return brain { params = { pace = 1 }, steer = blend {
        { name = 'go', function(me, p) return vec(p.pace, 0) end }, { name = 'stay', function() return vec(0, 0) end } } }";
    let kinds = (1..=12).map(|kind| {
        let tuning = format!(
            r#"params: {{ "pace": {} }}, weights: {{ "stay": {} }}"#,
            0.05 * f64::from(kind),
            kind % 2
        );
        (format!("behaviours/kind{kind}.ron"), format!(r#"(extends: "it", {tuning})"#))
    });
    let mut sim = brain(source).pack_from_memory("kinds", kinds).build().unwrap();
    let ids: Vec<_> = (1..=12).map(|kind| sim.spawn(&format!("kind{kind}"), at(0.0, 0.0)).unwrap()).collect();
    run(&mut sim, 3.0);
    for (kind, id) in (1..=12u8).zip(ids) {
        assert!((speed(&sim, id) - 0.05 * f32::from(kind) / f32::from(1 + kind % 2)).abs() < 0.005, "{kind}");
    }
}

#[test]
fn a_flock_on_two_floors_is_the_same_either_way() {
    let floor =
        |z| [[-9.0, -9.0, z], [19.0, -9.0, z], [19.0, 19.0, z], [-9.0, 19.0, z]].map(moonsteer::Vec3::from);
    let [compiled, in_vm] = [true, false].map(|compiles| {
        let level =
            Level::new([floor(0.0), floor(3.0)].concat(), [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]]);
        let flock =
            "return brain { steer = blend { { 'cohesion', radius = 6 }, 'wander', 'avoid_obstacles' } }";
        let mut sim = crowd(brain(flock).level(level).compile(compiles));
        (0..20u8)
            .for_each(|number| _ = sim.spawn("it", at(f32::from(number) / 2.0, 9.0).with_z(3.0)).unwrap());
        assert!(faults(&run(&mut sim, 2.0)).is_empty());
        sim.hash()
    });
    assert_eq!(compiled, in_vm);
}

/// Luau's machine code for `math.clamp` would read whatever an earlier call had left in its place.
#[test]
fn clamping_to_an_empty_range_is_always_the_same_error() {
    let body = "local function fill(a, b, c, d, e, f) return a end
        local function clamp(high) local low = 0 low, high = high, math.clamp(me.mass, -1, high) return high end
        fill(-9, -9, -9, -9, -9, -9)
        local ok, message = pcall(clamp, -2)
        assert(not ok and string.find(message, 'max must be greater'), message)";
    assert_in_lua(body, |_| {});
}
