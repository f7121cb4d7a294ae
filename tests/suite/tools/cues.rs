//! What a scene can do to its agents, and `Count`.

use serde_json::Value as Json;

use crate::support::*;

fn folder(scene: &str) -> Folder {
    Folder::with(&[
        ("scenes/s.ron", scene),
        ("behaviours/it.ron", r#"(script: "it")"#),
        (
            "scripts/brains/it.lua",
            "return brain { params = { size = 1 }, start = 'outer', states = { outer = { states = { inner = {
              steer = 'cruise', enter = function(me, p) me:emit(`{me.team_name} {p.size} {me:has_tag('red')}`) end } } } } }",
        ),
    ])
}

fn trace(scene: &str) -> Vec<Json> {
    folder(scene).moonsteer("run s --trace -").json()
}

#[test]
fn a_cue_repeats_until_its_end_and_a_resumed_run_plays_the_rest() {
    let scene = r#"(dt: 0.1, steps: 12, timeline: [
        (at: 0.2, every: 0.3, until: 0.8, action: Spawn((name: "wave", behaviour: "it", count: 2, area: (min: (0, 0), max: (9, 9))))),
        (at: 1, action: Despawn("wave"))])"#;
    let counts: Vec<_> = trace(scene).iter().map(|line| line["agents"].as_array().unwrap().len()).collect();
    assert_eq!(counts, [0, 0, 0, 2, 2, 2, 4, 4, 4, 6, 6, 0, 0]);
    let folder = folder(scene);
    folder.moonsteer("run s --json --steps 4 --save half").json();
    for steps in [6, 8] {
        let resumed = folder.moonsteer(&format!("run s --json --steps {steps} --resume half"));
        assert_eq!(resumed.hash(), folder.moonsteer(&format!("run s --json --steps {}", steps + 4)).hash());
    }
}

#[test]
fn cues_place_and_push_agents() {
    let lines = trace(
        r#"(dt: 0.1, steps: 50, agents: [(name: "a", behaviour: "arriver")],
        timeline: [(at: 0.1, action: SetPosition("a", (0, 7))), (at: 0.2, action: Push("a", (10, 0)))])"#,
    );
    let end = [0, 1].map(|axis| lines[50]["agents"][0]["position"][axis].as_f64().unwrap());
    assert!((end[0] - 2.0).abs() < 0.01 && end[1] == 7.0, "{end:?}");
}

#[test]
fn an_agent_has_its_own_tags_team_and_numbers() {
    let lines = trace(
        r#"(dt: 0.1, steps: 20, agents: [(behaviour: "it"),
        (behaviour: "it", tags: ["red"], team: "north", set: { "vehicle.max_speed": 3, "params.size": 5 })])"#,
    );
    assert_eq!([0, 1].map(|n| &lines[1]["events"][n]["name"]), ["it 1 false", "north 5 true"]);
    assert_eq!([0, 1].map(|n| lines[20]["agents"][n]["velocity"][0].as_f64().unwrap().round()), [4.0, 3.0]);
}

#[test]
fn count_holds_at_every_moment_or_at_one() {
    for (expectation, code) in [
        ("Count(at_least: 3, at_most: 3)", 0),
        ("Count(at_most: 2)", 1),
        (r#"Count(tag: "red", at_least: 2, at_most: 2)"#, 0),
        (r#"Count(tag: "player", at_least: 1)"#, 0),
        (r#"Count(agent: "a", states: ["outer"], at_most: 0)"#, 1),
        (r#"Count(agent: "a", inside: (min: (3, -1), max: (5, 1)), at_least: 1, at: 1)"#, 0),
        (r#"Count(agent: "a", inside: (min: (3, -1), max: (5, 1)), at_least: 1, from: 1)"#, 1),
        (r#"Count(agent: "a", inside: (min: (3, -1), max: (5, 1)), at_most: 0)"#, 1),
        ("Count(at_least: 1, at: 99)", 1),
    ] {
        let scene = format!(
            r#"(steps: 120, expect: [{expectation}],
            agents: [(name: "a", behaviour: "it"), (behaviour: "it", count: 2, tags: ["red"]), (behaviour: "player")])"#
        );
        let ran = folder(&scene).moonsteer("test");
        assert_eq!(ran.code, code, "{expectation}: {}", ran.err);
    }
}

#[test]
fn check_gives_the_line_and_cause_of_a_mistake_in_a_scene() {
    for (field, cause) in [
        (r#"timeline: [(at: 9, action: Spawn((behaviour: "dear")))]"#, "`deer`"),
        (r#"timeline: [(every: 0, action: SetVar("a", 1))]"#, "`every`"),
        (r#"timeline: [(at: 1, until: 2, action: SetVar("a", 1))]"#, "`every`"),
        (r#"timeline: [(at: 1, action: Push("nobody", (1, 0)))]"#, "no agent `nobody`"),
        (r#"agents: [(behaviour: "it", set: { "vehicle.max_sped": 3 })]"#, "max_speed"),
        (r#"agents: [(behaviour: "it", set: { "vehicle.mass": -3 })]"#, "mass"),
        (r#"expect: [Count(states: ["iner"], at_most: 1)]"#, "`inner`"),
        ("expect: [Count()]", "needs a limit"),
    ] {
        let ran = folder(&format!("(\n{field})")).moonsteer("check");
        assert!(
            ran.code == 1 && ran.err.contains(cause) && ran.err.contains("s.ron:2"),
            "{field}: {}",
            ran.err
        );
    }
}

#[test]
fn a_cue_finishes_a_manual_link() {
    let scene = r#"(dt: 0.1, steps: 40, links: [(from: (1, 0), to: (90, 0), manual: true, places: 1, arc: 1)],
        agents: [(name: "a", behaviour: "walker", position: (0, 0), target: Point((91, 0)))],
        timeline: [(at: 0, action: FinishLink("a")), (at: 3, action: FinishLink("a"))])"#;
    let lines = trace(scene);
    let events: Vec<_> = lines.iter().filter_map(|line| line["events"].as_array()).flatten().collect();
    assert_eq!([&events[0]["kind"], &events[1]["kind"]], ["link_entered", "link_left"]);
    assert_eq!([&events[0]["from"][0], &events[0]["to"][0]], [1.0, 90.0]);
    let x = |step: usize| lines[step]["agents"][0]["position"][0].as_f64().unwrap();
    assert!(x(30) < 2.0 && x(31) >= 90.0, "{} {}", x(30), x(31));
}

#[test]
fn a_cue_with_on_plays_in_the_step_after_each_event_also_in_a_resumed_run() {
    let folder = Folder::with(&[
        (
            "scenes/s.ron",
            r#"(dt: 0.1, steps: 7, obstacles: [Circle(name: "rock", centre: (5, 0), radius: 1)], agents: [(behaviour: "it")],
            timeline: [(on: "free", action: AddObstacle(Circle(name: "rock", centre: (5, 0), radius: 1))),
              (on: "blocked", action: RemoveObstacle("rock")), (on: "never", action: Spawn((behaviour: "it")))])"#,
        ),
        ("behaviours/it.ron", r#"(script: "it")"#),
        (
            "scripts/brains/it.lua",
            "return brain { think = function(me) me:emit(world.is_free(vec(5, 0)) and 'free' or 'blocked') end }",
        ),
    ]);
    let lines = folder.moonsteer("run s --trace -").json();
    let names: Vec<_> = lines[1..].iter().map(|line| line["events"][0]["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["blocked", "free", "blocked", "free", "blocked", "free", "blocked"]);
    folder.moonsteer("run s --json --steps 3 --save half").json();
    assert_eq!(
        folder.moonsteer("run s --json --steps 4 --resume half").hash(),
        folder.moonsteer("run s --json").hash()
    );
}

#[test]
fn groups_may_share_a_name() {
    let lines = trace(
        r#"(steps: 1, agents: [(name: "a", behaviour: "it"), (name: "b", behaviour: "it"), (name: "a", behaviour: "it", count: 2)],
        timeline: [(at: 0, action: Despawn("a"))])"#,
    );
    let names = |line: &Json| {
        Vec::from_iter(line["agents"].as_array().unwrap().iter().map(|it| it["name"].to_string())).concat()
    };
    assert_eq!([names(&lines[0]), names(&lines[1])], [r#""a""b""a""a""#, r#""b""#]);
}

#[test]
fn a_cue_with_on_plays_once_for_each_event_of_a_step() {
    let folder = Folder::with(&[
        (
            "scenes/s.ron",
            r#"(steps: 2, agents: [(behaviour: "it", count: 3)],
            timeline: [(on: "lay", action: Spawn((behaviour: "spot", area: (min: (0, 0), max: (9, 9)))))])"#,
        ),
        ("behaviours/it.ron", r#"(script: "it")"#),
        ("scripts/brains/it.lua", "return brain { think = function(me) me:emit('lay') end }"),
    ]);
    let lines = folder.moonsteer("run s --trace -").json();
    let agents = lines.last().unwrap()["agents"].as_array().unwrap();
    let places: std::collections::BTreeSet<_> =
        agents[3..].iter().map(|it| it["position"].to_string()).collect();
    assert_eq!(places.len(), 3);
}
