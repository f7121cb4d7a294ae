//! The shipped games, beyond their scenes' own expectations.

use glam::Vec2;
use serde_json::Value as Json;

use crate::support::*;

#[test]
fn each_game_resumes_from_a_save_as_if_unbroken() {
    let folder = Folder::with(&[]);
    for (game, steps) in [("melee", 1900), ("ecosystem", 900), ("horde", 700)] {
        folder.moonsteer(&format!("run {game} --json --steps {steps} --save half")).json();
        let resumed = folder.moonsteer(&format!("run {game} --json --steps 300 --resume half --threads 3"));
        let whole = folder.moonsteer(&format!("run {game} --json --steps {}", steps + 300));
        assert_eq!(resumed.hash(), whole.hash(), "{game}");
    }
}

/// The agents in each step of a game.
fn moments(game: &str) -> Vec<Vec<Json>> {
    let trace = Folder::with(&[]).moonsteer(&format!("run {game} --trace -")).out;
    let agents = |line| serde_json::from_str::<Json>(line).unwrap()["agents"].as_array().unwrap().clone();
    trace.lines().map(agents).collect()
}

fn on_ground(vector: &Json) -> Vec2 {
    Vec2::new(vector[0].as_f64().unwrap() as f32, vector[1].as_f64().unwrap() as f32)
}

#[test]
fn the_melee_guards_surround_the_hero_and_the_hurt_one_hides() {
    let moments = moments("melee");
    let is_surrounded = |agents: &&Vec<Json>| {
        let (hero, guards) = agents.split_last().unwrap();
        let near = guards.iter().map(|it| on_ground(&it["position"]) - on_ground(&hero["position"]));
        let near: Vec<_> = near.filter(|offset| offset.length() < 6.0).collect();
        // No line through the hero has them all on one side.
        near.len() >= 5 && near.iter().all(|one| near.iter().any(|other| one.perp_dot(*other) > 0.0))
    };
    let fight = &moments[30 * 60..54 * 60];
    assert!(fight.iter().filter(is_surrounded).count() > fight.len() * 3 / 4);

    let [scout, hero] = [0, 6].map(|agent| on_ground(&moments[50 * 60][agent]["position"]));
    let is_in_cover = |point: Vec2| {
        let rocks = [Vec2::new(9.0, -6.0), Vec2::new(-5.0, -7.0)];
        rocks.iter().any(|rock| rock.distance(point) < 1.5)
            || (point - Vec2::new(-12.0, 4.0)).abs().max_element() < 2.0
            || point.cmpgt(Vec2::new(13.0, 10.0)).all() && point.y < 13.0
    };
    assert!((0..100).any(|along| is_in_cover(scout.lerp(hero, along as f32 / 100.0))), "{scout}");
}

#[test]
fn the_horde_is_knocked_back_and_slowed() {
    let agents = moments("horde").concat();
    let speeds = |state: &str| {
        let zombies = agents.iter().filter(|it| it["behaviour"] == "horde/zombie" && it["state"] == state);
        let mut speeds: Vec<_> = zombies.map(|it| on_ground(&it["velocity"]).length()).collect();
        speeds.sort_by(f32::total_cmp);
        speeds
    };
    let [running, chilled, staggering] = ["run", "chilled", "stagger"].map(speeds);
    assert!(chilled[chilled.len() / 2] < 0.5 * running[running.len() / 2]);
    assert!(*staggering.last().unwrap() > 10.0);
}
