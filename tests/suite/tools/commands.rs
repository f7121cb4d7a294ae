use crate::support::*;

#[test]
fn every_shipped_scene_meets_its_expectations() {
    let ran = moonsteer(ROOT, &["test", "examples/scenes"]);
    assert!(ran.code == 0 && !ran.out.contains("(0 expectations)"), "{}{}", ran.out, ran.err);
}

#[test]
fn the_shipped_pack_has_no_errors_or_warnings() {
    assert_eq!(moonsteer(ROOT, &["check"]).out, ".: 0 errors, 0 warnings\n");
}

#[test]
fn new_writes_a_pack_that_works_and_overwrites_nothing() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.moonsteer("new mod").code, 0);
    assert_eq!(folder.moonsteer("check mod").out, "mod: 0 errors, 0 warnings\n");
    assert_eq!(moonsteer(folder.join("mod"), &["test"]).code, 0);
    assert_eq!(folder.moonsteer("test mod").code, 0);
    folder.write("mod/README.md", "mine");
    assert_eq!((folder.moonsteer("new mod").code, folder.read("mod/README.md")), (1, "mine".into()));
}

#[test]
fn check_finds_what_would_be_lost_without_a_word() {
    for (brain, expected) in [
        ("steer = wander", "error: `wander` is not defined"),
        ("steer = blend { 'flee', seek }", "goes in quotes"),
        ("steer = { 'flee', panic_radius = PANIC }", "warning: `PANIC` is not defined"),
        (
            "start = 'a', states = { a = { enter = function() return 'b' end }, b = {} }",
            "cannot change the state",
        ),
    ] {
        let ran = Folder::with(&[("scripts/brains/it.lua", &format!("\nreturn brain {{ {brain} }}"))])
            .moonsteer("check");
        assert!(ran.err.contains(expected) && ran.err.contains("it.lua:2"), "{brain}: {}", ran.err);
    }
    let later = "local arrival = require('lib.arrival')\nfunction first() return seek() end\nfunction seek() end\nreturn brain { think = first }";
    assert_eq!(Folder::with(&[("scripts/brains/it.lua", later)]).moonsteer("check").err, "");
}

#[test]
fn an_entry_is_said_never_to_run_because_of_what_comes_first_and_not_its_name() {
    for (body, never_abstains) in [
        ("if target then return me.velocity end", false),
        ("return target and target.velocity", false),
        ("return me.heading * 2, 0.01", false),
        ("if target then return nil end return me.velocity", false),
        ("\nlocal function f() return nil end\nif f() then return vec(0, 0) end return me.heading * 2", true),
    ] {
        for name in ["wander", "mine"] {
            let folder = Folder::with(&[
                (
                    &format!("scripts/recipes/{name}.lua"),
                    &format!("return recipe {{ desire = function(me, _, target) {body} end }}"),
                ),
                (
                    "scripts/brains/it.lua",
                    &format!("return brain {{ steer = priority {{ '{name}', 'seek' }} }}"),
                ),
            ]);
            assert_eq!(
                folder.moonsteer("check").err.contains("`seek` can never run"),
                never_abstains,
                "{name}: {body}"
            );
        }
    }
}

#[test]
fn a_message_that_no_brain_handles_is_a_warning() {
    let folder = Folder::with(&[
        (
            "scripts/brains/it.lua",
            "local name = 'pok' .. 'ee'\nreturn brain { on = { hit = print, poke = print }, think = function(me)
              if me.id < 0 then me:send(me, 'hitt') end me:send(me, 'hit') me:send(me, name) end }",
        ),
        ("scenes/it.ron", "(agents: [(name: \"a\", behaviour: \"deer\")],\ntimeline: [(at: 0, action: Send(\"a\", \"alram\"))])"),
    ]);
    let ran = folder.moonsteer("check");
    assert_eq!((ran.code, &*ran.out), (0, ".: 0 errors, 3 warnings\n"), "{}", ran.err);
    for expected in ["it.lua:3", "did you mean `hit`?", "`pokee`", "it.ron:2", "did you mean `alarm`?"] {
        assert!(ran.err.contains(expected), "{expected}: {}", ran.err);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_fit_in_a_small_address_space() {
    let script = format!(
        "ulimit -v 3000000 && {} run meadow --steps 5 --threads 256 --json",
        env!("CARGO_BIN_EXE_moonsteer")
    );
    let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
    let hash = Folder::with(&[]).moonsteer("run meadow --steps 5 --json").hash();
    assert!(String::from_utf8_lossy(&output.stdout).contains(&hash), "{output:?}");
}

#[test]
fn a_timeline_cannot_aim_at_an_agent_that_it_has_despawned() {
    let scene = r#"(agents: [(name: "a", behaviour: "seeker"), (name: "b", behaviour: "seeker")],
        timeline: [(at: 1, action: Despawn("a")), (at: 2, action: SetTarget("b", Agent("a")))])"#;
    let ran = Folder::with(&[("scenes/it.ron", scene)]).moonsteer("run it --steps 1");
    assert!(ran.code == 1 && ran.err.contains("`a` has been despawned by then"), "{}", ran.err);
}

#[test]
fn check_faults_a_handler_only_if_no_value_suits_it() {
    let check = |body: &str| {
        let brain = format!("return brain {{ on = {{ call = function(me, _, value)\n{body}\nend }} }}");
        Folder::with(&[("scripts/brains/it.lua", &brain)]).moonsteer("check").err
    };
    for body in
        ["me.speed_scale = value", "me.target = value", "me:send(value, 'alarm')", "me:emit(value:upper())"]
    {
        assert_eq!(check(body), "", "{body}");
    }
    let report = check("me.target = value\nme:emitt('moved')");
    assert!(
        report.contains("it.lua:3") && report.contains("`emit`") && !report.contains("it.lua:2"),
        "{report}"
    );
}

#[test]
fn check_reports_everything_at_once() {
    let ran = Folder::with(&[
        ("behaviours/a.ron", "(vehicle: (mas: 1, radius: -1))"),
        ("behaviours/b.ron", r#"(script: "idle", weights: { "seek": 2 })"#),
        ("scenes/c.ron", "(stepz: 1)"),
        ("scripts/recipes/broken.lua", "return recipe {"),
        ("scripts/recipes/number.lua", "return recipe { desire = function() return 5 end }"),
        ("scripts/brains/late.lua", "return brain { start = 'a', states = { a = {},\nb = { think = function() return 'c' end } } }"),
        ("scripts/brains/idle.lua", "local count = 0\nreturn brain { think = function(me) count += 1 me:nearest(1, 'wolff') end,\nsteer = budget { 'seek', priority { 'wander', 'flee' } } }"),
    ])
    .moonsteer("check");
    for expected in [
        "no field `mas`",
        "`radius` must be at least 0",
        "no field `stepz`",
        "broken.lua:1",
        "not a number",
        "late.lua:2",
        "takes no share over 1",
        "`flee` can never run",
        "`count` is a module-level local",
        "no behaviour has the tag `wolff`",
    ] {
        assert!(ran.err.contains(expected), "{expected}: {}", ran.err);
    }
    assert_eq!((ran.code, &*ran.out), (1, ".: 6 errors, 4 warnings\n"));
}

#[test]
fn explain_says_when_a_claim_has_found_nothing() {
    let explain = |tag: &str| {
        let brain = format!(
            "return brain {{ states = {{ rest = {{ brain = 'use_spot', params = {{ tag = '{tag}' }} }} }} }}"
        );
        let folder = Folder::with(&[
            ("scripts/brains/it.lua", &brain),
            ("behaviours/it.ron", r#"(script: "it")"#),
            (
                "scenes/s.ron",
                r#"(agents: [(behaviour: "it", count: 2, ring: 1), (behaviour: "spot", position: (9, 0))])"#,
            ),
        ]);
        folder.moonsteer("run s --steps 9 --explain 1 --at 9").out
    };
    assert!(explain("misspelt").contains("`claim` has found nothing to ask for"));
    let queueing = explain("spot");
    assert!(queueing.contains("asks for \"use\"") && !queueing.contains("found nothing"), "{queueing}");
}

#[test]
fn each_expectation_can_fail_and_says_who_when_and_by_how_much() {
    for (expectation, expected) in [
        (
            "Arrives(agent: \"a\", within: 0.1, by: 1)",
            "`a` (agent 0) came no nearer than 3.972 m by 1.00 s, at 1.00 s",
        ),
        ("Overshoot(agent: \"a\", at_most: 1)", "overshot by 1.9"),
        ("Overshoot(agent: \"a\", at_least: 9)", "under the limit of 9"),
        ("NoCorrections", "`b` (agent 1) had"),
        ("NoStalls", "`b` (agent 1) was stalled"),
        ("Separation(at_least: 2)", "0.500 m from another, at 1.25 s"),
        ("Overlap(at_most: 0)", "overlapped another by 0.300 m"),
        ("ReachesState(agent: \"a\", state: \"run\")", "not in the state `run`"),
        ("Emits(agent: \"a\", name: \"arrived\")", "did not emit"),
        ("SideSwitches(agent: \"c\", at_most: 0)", "switched sides"),
        ("AtRest", "moved at"),
        ("Speed(at_most: 3)", "1 over the limit of 3"),
        ("Aligned(at_least: 0.99)", "aligned by"),
        ("Inside(area: (min: (0, 0), max: (1, 1)))", "outside the area"),
        ("AtRest(from: 99)", "never checked"),
    ] {
        let scene = format!(
            r#"(obstacles: [Wall(from: (-2, -1), to: (-2, 5))], expect: [{expectation}], agents: [
                (name: "a", behaviour: "seeker", target: Point((6, 0))),
                (name: "b", behaviour: "seeker", position: (0, 1), target: Point((-6, 1))),
                (name: "c", behaviour: "seeker", position: (0, 20), velocity: (0, 4), target: Point((30, 20))),
                (behaviour: "player", position: (3, 0.5))])"#
        );
        let folder = Folder::with(&[("scenes/it.ron", &scene)]);
        let ran = folder.moonsteer("test");
        assert!(ran.code == 1 && ran.err.contains(expected), "{expectation}: {}", ran.err);
    }
}

#[test]
fn test_names_the_seeds_that_fail() {
    let scene = |seed: u64| {
        format!(
            r#"(seed: {seed}, steps: 1, expect: [Inside(area: (min: (0, -9), max: (9, 9)))],
                agents: [(behaviour: "seeker", count: 1, area: (min: (-5, -5), max: (5, 5)))])"#
        )
    };
    let test = |seed, arguments| Folder::with(&[("it.ron", &scene(seed))]).moonsteer(arguments);
    let failing: Vec<_> =
        (5..13).filter(|&seed| test(seed, "test it.ron").code == 1).map(|seed| seed.to_string()).collect();
    let (ran, count) = (test(5, "test it.ron --seeds 8"), failing.len());
    assert!((2..8).contains(&count) && ran.code == 1);
    assert!(ran.out.contains(&format!("on {count} seeds of 8: {}\n", failing.join(", "))), "{}", ran.out);
    assert!(moonsteer(ROOT, &["test", "seek", "--seeds", "2"]).out.contains("2 seeds)"));
}

#[test]
fn exit_codes_tell_bad_files_from_bad_usage() {
    let folder = Folder::with(&[
        ("scripts/recipes/bad.lua", "return recipe { desire = error }"),
        ("behaviours/seeker.ron", r#"(script: "bad")"#),
    ]);
    for (arguments, code) in [
        ("run meadow --steps 1", 0),
        ("run seek", 1),
        ("run nowhere", 1),
        ("run meadow --pack nowhere", 1),
        ("run meadow --set deer.weights.nothing=1", 1),
        ("run meadow --resume nothing", 1),
        ("test", 1),
        ("run", 2),
        ("test seek --seeds 0", 2),
        ("run meadow --dt 0", 2),
        ("run meadow --threads 0", 2),
        ("run meadow --set nonsense", 2),
        ("run meadow --explain nobody", 2),
        ("run meadow --picture x.jpg", 2),
    ] {
        assert_eq!(folder.moonsteer(arguments).code, code, "{arguments}");
    }
}

#[test]
fn set_reaches_the_agents() {
    let trace =
        Folder::with(&[]).moonsteer("run seek --steps 1 --trace - --set seeker.vehicle.max_speed=1.5").json();
    assert_eq!(trace[1]["agents"][0]["velocity"][0], 1.5);
}

#[test]
fn explain_shows_shares_starvation_and_state_changes() {
    let folder = Folder::with(&[]);
    let obstacle = folder.moonsteer("run obstacle --explain a").out;
    assert!(
        ["abstained", "starved", "share 1.00", "wish (6.00, 0.00)"]
            .iter()
            .all(|word| obstacle.contains(word))
    );
    assert!(folder.moonsteer("run guard --steps 400 --explain guard").out.contains("state: patrol -> chase"));
}

#[test]
fn pictures_are_drawn() {
    let folder = Folder::with(&[]);
    for (name, signature) in [("a.png", &b"\x89PNG"[..]), ("a.GIF", b"GIF89a")] {
        assert_eq!(folder.moonsteer(&format!("run meadow --steps 30 --picture {name}")).code, 0);
        let bytes = std::fs::read(folder.join(name)).unwrap();
        assert!(bytes.starts_with(signature) && bytes.len() > 10_000);
    }
}

#[test]
fn the_three_personalities_differ_visibly() {
    let trace = Folder::with(&[]).moonsteer("run personalities --trace -").json();
    let first_run = |behaviour: &str| {
        let runs = |line: &&serde_json::Value| {
            line["agents"]
                .as_array()
                .unwrap()
                .iter()
                .any(|agent| agent["behaviour"] == behaviour && agent["state"] == "run")
        };
        trace.iter().find(runs).map_or(f64::MAX, |line| line["time"].as_f64().unwrap())
    };
    assert!(
        first_run("skittish_deer") + 0.6 < first_run("deer")
            && first_run("deer") + 0.6 < first_run("bold_deer")
    );
}
