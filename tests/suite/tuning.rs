//! `moonsteer tune`.

use crate::support::*;

/// Its `cost` is least at a = 0.3, b = 0.7. With a `luck`, the seed matters too.
const BRAIN: &str = r#"return brain {
  params = { a = param { 0, min = -5, max = 5 }, b = 0, luck = 0, is_on = true, fails_over = 9 },
  start = "run",
  states = { run = { steer = blend { "cruise", "stop" }, think = function(me, p)
    assert(p.a <= p.fails_over, "too much")
    me.memory.a, me.memory.cost = p.a, (p.a - 0.3) ^ 2 + 5 * (p.a + p.b - 1) ^ 2 + p.luck * math.random()
  end } },
}"#;
const FILE: &str =
    "// Keep me.\r\n(script: \"it\", params: { \"a\": 1 /* and me */ }, weights: { \"run.stop\": 1 })\r\n";
const BOTH: &str = "tune s --vary it.params.a=-1..2 --vary it.params.b=-1..2";

fn folder(expect: &str) -> Folder {
    let scene = format!(
        r#"(steps: 20, agents: [(behaviour: "it")], expect: [{expect}],
            measures: {{ "cost": Mean(key: "cost"), "a": Mean(key: "a"), "pace": MeanSpeed() }})"#
    );
    Folder::with(&[("scripts/brains/it.lua", BRAIN), ("behaviours/it.ron", FILE), ("scenes/s.ron", &scene)])
}

fn value(ran: &Ran, key: &str) -> f64 {
    ran.json()[0]["values"][format!("it.{key}")].as_f64().unwrap()
}

#[test]
fn it_finds_the_best_values_alike_on_any_threads_and_writes_nothing() {
    let folder = folder("");
    let [one, three] =
        [1, 3].map(|threads| folder.moonsteer(&format!("{BOTH} --minimise cost --json --threads {threads}")));
    assert_eq!(one.out, three.out);
    assert!(
        (value(&one, "params.a") - 0.3).abs() < 0.02 && (value(&one, "params.b") - 0.7).abs() < 0.02,
        "{}",
        one.out
    );
    let json = &one.json()[0];
    assert!((json["before"].as_f64().unwrap() - 0.49).abs() < 1e-9 && json["after"].as_f64().unwrap() < 1e-3);
    assert_eq!((&json["candidates"], &json["within_spread"]), (&200.into(), &false.into()));
    assert_eq!(folder.read("behaviours/it.ron"), FILE);
    assert_eq!(
        value(&folder.moonsteer("tune s --vary it.params.a=-1..2 --maximise a --runs 40 --json"), "params.a"),
        2.0
    );
    let matched = folder.moonsteer(&format!("{BOTH} --match a=1.3 --match cost=1 --runs 300 --json"));
    assert!(
        (value(&matched, "params.a") - 1.3).abs() < 0.03 && (value(&matched, "params.b") + 0.3).abs() < 0.1
    );
    assert_eq!(
        folder.moonsteer(&format!("{BOTH} --minimise cost --runs 1 --json")).json()[0]["candidates"],
        1
    );
}

#[test]
fn what_is_written_is_what_was_judged_and_the_rest_of_the_file_is_kept() {
    let folder = folder("");
    // The file's longer key would hide this one.
    let ran = folder.moonsteer("tune s --vary it.weights.stop=2..9 --vary it.params.a=0..1 --match pace=0.2 --runs 40 --json --write --picture p.png");
    let written = folder.read("behaviours/it.ron");
    assert!(
        written.starts_with("// Keep me.\r\n")
            && written.contains(&format!("\"a\": {:?} /* and me */", value(&ran, "params.a")))
    );
    let again = &folder.moonsteer("run s --json").json()[0];
    assert_eq!(again["measures"]["pace"], ran.json()[0]["measures"]["pace"]["after"]);
    assert!(std::fs::read(folder.join("p.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn it_says_when_a_gain_may_be_noise() {
    let ran = folder("").moonsteer(&format!("{BOTH} --minimise cost --runs 30 --set it.params.luck=100"));
    assert!(
        ran.code == 0 && ran.out.contains("within the spread") && ran.out.contains("12 fresh seeds"),
        "{}",
        ran.out
    );
}

#[test]
fn expectations_are_constraints_and_it_says_when_none_met_them() {
    let bounded =
        folder(r#"Measure(name: "a", at_least: 1.5)"#).moonsteer(&format!("{BOTH} --minimise cost --json"));
    assert!((1.5..1.6).contains(&value(&bounded, "params.a")), "{}", bounded.out);
    let folder = folder(r#"Measure(name: "a", at_least: 3)"#);
    let ran = folder.moonsteer(&format!("{BOTH} --minimise cost --runs 30 --write"));
    assert!(ran.code == 1 && ran.out.contains("No candidate met the expectations"), "{}", ran.out);
    assert_eq!(folder.read("behaviours/it.ron"), FILE);
}

#[test]
fn a_candidate_whose_script_fails_loses_and_the_search_goes_on() {
    let command = "tune s --vary it.params.a=-1..2 --maximise a --runs 80 --json --set it.params.fails_over";
    let ran = folder("").moonsteer(&format!("{command}=0.5"));
    assert!(
        (0.45..=0.5).contains(&value(&ran, "params.a"))
            && ran.err.contains("too much")
            && ran.json()[0]["failed"] != 0
    );
    let ran = folder("").moonsteer(&format!("{command}=-2"));
    assert!(ran.code == 1 && ran.err.contains("every candidate failed"));
}

#[test]
fn a_mistake_is_refused_before_any_run() {
    let folder = folder("");
    for (arguments, words) in [
        ("it.weights.cruse=0..1 --minimise cost", "`cruise`"),
        ("its.params.a=0..1 --minimise cost", "`it`"),
        ("it.params.a=0..1 --minimise cots", "`cost`"),
        ("it.params.a=1..1 --minimise cost", "empty"),
        ("it.params.a=1..0 --minimise cost", "backward"),
        ("it.params.a=0..NaN --minimise cost", "write it like"),
        ("it.params.a=0..6 --minimise cost", "at most 5"),
        ("it.vehicle.mass=-1..1 --minimise cost", "mass"),
        ("it.params.is_on=0..1 --minimise cost", "boolean"),
        ("it.params.a=0..1 --vary it.params.a=0..2 --minimise cost", "twice"),
        ("it.params.a=0..1", "--maximise"),
        ("it.params.a=0..1 --minimise cost --maximise a", "cannot be used"),
    ] {
        let ran = folder.moonsteer(&format!("tune s --runs 1000000 --vary {arguments}"));
        assert!(ran.code == 2 && ran.err.contains(words), "{arguments}: {}", ran.err);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_interruption_prints_the_best_so_far_and_writes_nothing() {
    use std::process::{Command, Stdio};
    let folder = folder("");
    let arguments = format!("{BOTH} --minimise cost --runs 1000000 --write");
    let mut command = Command::new(env!("CARGO_BIN_EXE_moonsteer"));
    let child =
        command.current_dir(folder.path()).args(arguments.split(' ')).stdout(Stdio::piped()).spawn().unwrap();
    // A second of its own processor time, however busy the machine is.
    let ticks = || {
        std::fs::read_to_string(format!("/proc/{}/stat", child.id()))
            .unwrap()
            .split(' ')
            .nth(13)
            .unwrap()
            .parse::<u64>()
    };
    while ticks().unwrap() < 100 {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let out = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(out.starts_with("Stopped.") && out.contains("it.params.a="), "{out}");
    assert_eq!(folder.read("behaviours/it.ron"), FILE);
}
