//! The numbers that a scene makes of its run.

use serde_json::json;

use crate::support::*;

const BRAIN: &str = r#"return brain { steer = "coast", think = function(me)
    me.memory.food, me.memory.fed = -me.id, me.id == 0
    if world.time > 0.95 then me:emit("bite") end
    if me.id == 2 and world.time > 1.15 then me:despawn() end
end }"#;

fn folder(measures: &str, expect: &str) -> Folder {
    let scene = format!(
        r#"(dt: 0.1, steps: 30,
        agents: [(name: "quick", behaviour: "it", velocity: (2, 0), target: Point((4, 0))),
                 (name: "slow", behaviour: "it", velocity: (1, 0), target: Point((2.5, 0)), tags: ["old"]),
                 (name: "brief", behaviour: "it", position: (0, 9), target: Point((9, 9)))],
        measures: {{ {measures} }},
        expect: [{expect}])"#
    );
    Folder::with(&[
        ("scripts/brains/it.lua", BRAIN),
        ("behaviours/it.ron", r#"(script: "it")"#),
        ("scenes/s.ron", &scene),
    ])
}

#[test]
fn each_kind_comes_to_what_can_be_worked_out_by_hand() {
    let far = "inside: (min: (1.5, -1), max: (99, 1))";
    let cases = [
        (format!("Count({far}, at: 1)"), json!(1.0)),
        (format!("Count({far})"), json!(2.0)),
        (r#"Count(tag: "old", at: 0)"#.into(), json!(1.0)),
        ("Count(at: 9)".into(), json!(null)),
        (r#"Emitted(name: "bite")"#.into(), json!(43.0)),
        (r#"Emitted(name: "bite", agent: "brief")"#.into(), json!(3.0)),
        (r#"Emitted(name: "bite", agent: "slow", from: 2.55)"#.into(), json!(5.0)),
        ("MeanSpeed(from: 2)".into(), json!(1.5)),
        (r#"MeanSpeed(agent: "brief", from: 2)"#.into(), json!(null)),
        (r#"Mean(key: "food")"#.into(), json!(-0.5)),
        (r#"Mean(key: "fed")"#.into(), json!(0.5)),
        (r#"TimeTo(Arrives(agent: "quick", within: 0.05))"#.into(), json!(2.0)),
        ("TimeTo(Arrives(within: 0.05))".into(), json!(3.0)),
        (format!("TimeTo(Count({far}, at_least: 2, from: 0))").replace("1.5", "1.45"), json!(1.5)),
    ];
    let measures: String =
        cases.iter().enumerate().map(|(number, (text, _))| format!("\"m{number}\": {text},")).collect();
    let summary = &folder(&measures, "").moonsteer("run s --json").json()[0];
    for (number, (text, expected)) in cases.iter().enumerate() {
        let rounded = summary["measures"][format!("m{number}")].as_f64().map(|it| (it * 1e4).round() / 1e4);
        assert_eq!(&json!(rounded), expected, "{text}");
    }
}

#[test]
fn a_measure_can_be_expected_and_mistakes_are_found_before_the_run() {
    let food = r#""food": Mean(key: "food")"#;
    assert_eq!(
        folder(food, r#"Measure(name: "food", at_least: -1, at_most: -0.4)"#).moonsteer("test").code,
        0
    );
    for (measures, expect, words) in [
        (food, r#"Measure(name: "food", at_least: 0)"#, "`food` was -0.5"),
        (r#""a": Mean(key: "none")"#, r#"Measure(name: "a", at_least: 0)"#, "never checked"),
        (food, r#"Measure(name: "fod", at_least: 0)"#, "did you mean `food`"),
        (r#""a": MeanSpeed(agent: "quik")"#, "", "`quick`"),
        (r#""a": TimeTo(ReachesState(state: "chace"))"#, "", "`chase`"),
        (r#""a": MeanSped()"#, "", "`MeanSpeed`"),
        (r#""a": Count(), "a": Count()"#, "", "twice"),
    ] {
        let ran = folder(measures, expect).moonsteer("test");
        assert!(ran.code == 1 && ran.err.contains(words) && ran.err.contains("s.ron:"), "{}", ran.err);
    }
}

#[test]
fn a_twitch_is_a_fast_turn_back_that_comes_soon() {
    let twitches = |steps_each_way: u32| {
        let side = format!("math.floor(world.time * 60 + 0.5) // {steps_each_way} % 2 - 0.5");
        let brain =
            format!("return brain {{ steer = 'stop', think = function(me) me:face(vec(0.2, {side})) end }}");
        let folder = Folder::with(&[
            ("scripts/brains/it.lua", &brain),
            ("behaviours/it.ron", r#"(script: "it")"#),
            (
                "scenes/s.ron",
                r#"(agents: [(behaviour: "it", count: 2, ring: 5)], measures: { "it": Twitches })"#,
            ),
        ]);
        folder.moonsteer("run s --json").json()[0]["measures"]["it"].as_f64().unwrap()
    };
    assert!((twitches(6) - 10.0).abs() < 0.2, "{}", twitches(6));
    assert_eq!(twitches(60), 0.0);
}
