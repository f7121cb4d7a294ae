//! Scenes whose results are worked out by hand, or known from other libraries.

use moonsteer::Vec3;
use serde_json::Value as Json;

use crate::support::*;

fn run_scene(name: &str, options: &[&str]) -> Vec<Json> {
    let pack = std::env::var("CONTRACT").unwrap_or(format!("{ROOT}/tests/fixtures/contract"));
    moonsteer(ROOT, &[&["run", &format!("{pack}/scenes/{name}.ron"), "--pack", &pack], options].concat())
        .json()
}

fn vector(json: &Json) -> Vec3 {
    serde_json::from_value(json.clone()).unwrap()
}

#[test]
fn one_recipe_with_unit_numbers_is_reynolds_loop() {
    let agent = &run_scene("reynolds", &["--trace", "-"])[1]["agents"][0];
    assert!(
        ["position", "velocity"].iter().all(|key| vector(&agent[key]).abs_diff_eq(at(1.5528, 0.8944), 1e-4))
    );
}

#[test]
fn each_stack_shares_as_its_formula_says() {
    let expected = [(0.8, 0.0), (1.3, 0.2), (1.2, 0.2), (1.4, 0.0), (1.0, 0.8), (1.4, 0.6), (1.2, -0.4)];
    let trace = run_scene("stacks", &["--trace", "-"]);
    for (index, (x, y)) in expected.into_iter().enumerate() {
        let agent = &trace[1]["agents"][index];
        assert!(vector(&agent["velocity"]).abs_diff_eq(at(x, y), 1e-5), "{agent}");
    }
}

#[test]
fn the_sentry_goes_round_its_states_and_counts_its_frights() {
    let trace = run_scene("sentry", &["--trace", "-", "--steps", "900"]);
    let mut states: Vec<_> = trace
        .iter()
        .map(|line| (line["agents"][0]["state"].as_str().unwrap(), line["time"].as_f64().unwrap()))
        .collect();
    states.dedup_by_key(|(state, _)| *state);
    assert_eq!(
        states.iter().map(|(state, _)| *state).take(6).collect::<Vec<_>>(),
        ["idle", "seek", "flee", "idle", "seek", "flee"]
    );
    assert!((states[1].1 - 5.0).abs() < 0.05);
    let frights = trace
        .iter()
        .flat_map(|line| line["events"].as_array().unwrap())
        .filter(|event| event["name"] == "fright");
    assert_eq!(frights.map(|event| event["value"].as_u64().unwrap()).take(3).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn a_modders_flock_settles_at_the_same_speed_as_in_other_libraries() {
    let folder = Folder::with(&[]);
    let save = folder.join("save");
    let summary = &run_scene("own_flock", &["--json", "--save", save.to_str().unwrap()])[0];
    assert!((summary["mean_neighbours"].as_f64().unwrap() - 7.7).abs() < 0.2);
    let end =
        &run_scene("own_flock", &["--resume", save.to_str().unwrap(), "--steps", "0", "--trace", "-"])[0];
    let mean = end["agents"]
        .as_array()
        .unwrap()
        .iter()
        .map(|agent| vector(&agent["velocity"]).length())
        .sum::<f32>()
        / 10_000.0;
    assert!((mean - 1.28).abs() < 0.05, "{mean}");
}

#[test]
fn the_catalogue_flock_runs() {
    let summary = &run_scene("catalogue_flock", &["--json"])[0];
    assert_eq!((&summary["agents"], &summary["script_errors"]), (&10_000.into(), &0.into()));
}
