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
fn values_that_fail_only_on_other_seeds_lose_and_are_never_written() {
    let brain = r#"return brain { params = { a = 0, good_lot = 0, bad_lot = 0 }, think = function(me, p)
        me.memory.a, me.memory.lot = p.a, me.memory.lot or math.random(1000000)
        assert(p.a <= 0.5 or p.good_lot == 0 or me.memory.lot == p.good_lot)
        assert(me.memory.lot ~= p.bad_lot)
    end }"#;
    let scene = r#"(seed: 1, steps: 20, agents: [(behaviour: "it")],
        measures: { "a": Mean(key: "a"), "lot": Mean(key: "lot") })"#;
    let file = r#"(script: "it")"#;
    let folder = Folder::with(&[
        ("scripts/brains/it.lua", brain),
        ("behaviours/it.ron", file),
        ("scenes/s.ron", scene),
    ]);
    let lot =
        |seed| folder.moonsteer(&format!("run s --json --seed {seed}")).json()[0]["measures"]["lot"].clone();
    let command = "tune s --vary it.params.a=0..1 --maximise a --seeds 1 --runs 30 --json --set it.params";

    let ran = folder.moonsteer(&format!("{command}.good_lot={}", lot(1)));
    assert!(ran.code == 0 && value(&ran, "params.a") <= 0.5, "{}", ran.err);
    let ran = folder.moonsteer(&format!("{command}.bad_lot={} --write", lot(10)));
    assert!(ran.code == 1 && ran.err.contains("failed on a fresh seed"), "{}", ran.err);
    assert_eq!(folder.read("behaviours/it.ron"), file);
}

#[test]
fn values_that_are_worse_than_the_files_are_not_written() {
    let folder = folder("");
    let ran = folder.moonsteer("tune s --vary it.params.a=3..4 --minimise cost --runs 10 --write");
    assert!(ran.code == 1 && ran.out.contains("worse than before"), "{}", ran.out);
    assert_eq!(folder.read("behaviours/it.ron"), FILE);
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

/// Starts a search, and returns when it has had `hundredths` of a second of processor time.
#[cfg(target_os = "linux")]
fn under_way(folder: &Folder, runs: u32, hundredths: u64) -> std::process::Child {
    use std::process::{Command, Stdio};
    let arguments = format!("{BOTH} --minimise cost --threads 1 --runs {runs} --write");
    let mut command = Command::new(env!("CARGO_BIN_EXE_moonsteer"));
    command.current_dir(folder.path()).args(arguments.split(' '));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // Those of its main thread, which loads the packs, do not count.
    let ticks = |path: String| -> u64 {
        std::fs::read_to_string(path).unwrap().split(' ').nth(13).unwrap().parse().unwrap()
    };
    let id = child.id();
    while ticks(format!("/proc/{id}/stat")) < hundredths + ticks(format!("/proc/{id}/task/{id}/stat")) {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    child
}

#[cfg(target_os = "linux")]
#[test]
fn an_interruption_prints_the_best_so_far_and_writes_nothing() {
    let folder = folder("");
    let child = under_way(&folder, 1_000_000, 100);
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let out = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert!(out.starts_with("Stopped.") && out.contains("it.params.a="), "{out}");
    assert_eq!(folder.read("behaviours/it.ron"), FILE);
}

#[cfg(target_os = "linux")]
#[test]
fn an_edit_made_during_the_search_is_not_overwritten() {
    let (folder, edited) = (folder(""), FILE.replace("\"a\": 1", "\"a\": 2"));
    let child = under_way(&folder, 4_000, 5);
    std::fs::write(folder.join("behaviours/it.ron"), &edited).unwrap();
    let err = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(err.contains("`it.params.a` was edited during the search"), "{err}");
    assert_eq!(folder.read("behaviours/it.ron"), edited);
}
