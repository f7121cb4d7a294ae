//! What going back in time costs, as a share of a step, in a game with a map and doors.

use std::hint::black_box;

use moonsteer::{Map, Simulation, Spawn};

use crate::report;
use crate::workloads::{median, seconds};

const SIDE: usize = 128;
const ROOM: usize = 16;
const ENEMY: &str =
    r#"(script: "go_to", vehicle: (radius: 0.4, max_speed: 3, solid: true, avoid_horizon: 1.5))"#;

/// Rooms with a doorway in each wall. 500 enemies are each on their way to a place of their own.
fn dungeon() -> Simulation {
    let is_wall =
        |across: usize, along: usize| across.is_multiple_of(ROOM) && !(7..10).contains(&(along % ROOM));
    let cells = (0..SIDE * SIDE).map(|cell| (cell % SIDE, cell / SIDE));
    let map = Map::new(SIDE, cells.map(|(x, y)| is_wall(x, y) || is_wall(y, x)).collect::<Vec<_>>());
    let mut random = fastrand::Rng::with_seed(1);
    let mut free_place = || loop {
        let (column, row) = (random.usize(..SIDE), random.usize(..SIDE));
        if !map.is_blocked(column, row) {
            break map.middle_of(column, row);
        }
    };
    let builder = Simulation::builder().pack_from_memory("game", [("behaviours/enemy.ron", ENEMY)]);
    let mut sim = builder.map(map.clone()).build().unwrap();
    for _ in 0..500 {
        sim.spawn_with(&Spawn::new("enemy", free_place()).target(free_place())).unwrap();
    }
    (0..120).for_each(|_| sim.step());
    sim
}

fn set_door(sim: &mut Simulation, number: usize, is_shut: bool) {
    let (x, y) = (ROOM * (1 + number % 7), ROOM * (number / 7 % 8));
    (7..10).for_each(|along| sim.set_cell(x, y + along, is_shut).unwrap());
}

pub fn rollback() {
    for (with, has_doors) in [("", false), (" past a door", true)] {
        let (mut sim, mut times) = (dungeon(), [const { Vec::new() }; 4]);
        for round in 0..200 {
            let mut snapshot = None;
            let (taking, save) = (seconds(|| snapshot = Some(sim.snapshot())), sim.save());
            let play = |sim: &mut Simulation| {
                if has_doors {
                    set_door(sim, round, true);
                }
                sim.step();
            };
            play(&mut sim);
            let hashing = seconds(|| _ = black_box(sim.hash()));
            let restoring = seconds(|| sim.restore(&snapshot.take().unwrap()).unwrap());
            play(&mut sim);
            let loading = seconds(|| sim.load(&save).unwrap());
            // An ordinary step, and not one that has a mesh to mend.
            sim.step();
            let figures = [seconds(|| sim.step()), taking + restoring, hashing, loading];
            times.iter_mut().zip(figures).for_each(|(times, figure)| times.push(figure));
        }
        let [step, restoring, hashing, loading] = times.map(|times| median(&times));
        for (what, time, target) in
            [("snapshot and restore", restoring, 1.0), ("hash", hashing, 0.25), ("load", loading, 5.0)]
        {
            let detail = format!("{:.0} and {:.0} µs", time * 1e6, step * 1e6);
            report(&format!("{what}{with} / step"), time / step, 0.0..=target, detail);
        }
    }
}
