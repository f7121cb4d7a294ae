//! Levels, routes and changes to the ground.

use std::process::Command;

use moonsteer::{Event, Level, Map, Obstacle, Simulation, Vec3};

use crate::report;
use crate::steadiness::report_spikes;
use crate::workloads::{at, best, cost, scatter, seconds};

const WALKERS: usize = 200;
const WALKING_STEPS: usize = 3600;

/// The numbers that the peer's driver prints.
fn detour(driver: &str, mode: &str, level: &str, last: usize) -> Vec<f32> {
    let output = Command::new(driver).args([mode, level, &WALKERS.to_string(), &last.to_string()]).output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

/// Milliseconds to bake, the walkers that did not arrive, and nanoseconds for each agent-step.
fn our_walk(level: &Level, trips: &[f32]) -> [f64; 3] {
    let builder =
        Simulation::builder().set("walker.vehicle.max_speed", "1.5").set("walker.vehicle.max_force", "8");
    let mut sim = builder.build().unwrap();
    let baking = seconds(|| sim.set_level(Some(level.clone())).unwrap());
    for trip in trips.chunks(7) {
        let id = sim.spawn("walker", Vec3::from_slice(trip)).unwrap();
        sim.set_target(id, Vec3::from_slice(&trip[3..])).unwrap();
    }
    let each = cost(&mut sim, WALKING_STEPS);
    let goals = trips.chunks(7).map(|trip| Vec3::from_slice(&trip[3..]));
    let late = sim.agents().zip(goals).filter(|(agent, goal)| agent.position().distance(*goal) >= 1.0);
    [baking * 1e3, late.count() as f64, each]
}

pub fn level() {
    let (Ok(driver), Ok(path)) = (std::env::var("DETOUR"), std::env::var("LEVEL")) else {
        return println!("walkers on a level: skipped, as DETOUR or LEVEL is not set");
    };
    let (level, trips) = (Level::read(&path).unwrap(), detour(&driver, "trips", &path, 1));
    let [baking, late, each, their_baking, their_arrivals, their_each] = best(|| {
        let ([baking, late, each], theirs) =
            (our_walk(&level, &trips), detour(&driver, "crowd", &path, WALKING_STEPS));
        [baking, late, each, theirs[0].into(), theirs[1].into(), theirs[2].into()]
    });
    report(
        "walkers that arrive",
        WALKERS as f64 - late,
        their_arrivals..=f64::MAX,
        "as many as DetourCrowd".into(),
    );
    report(
        "walkers / DetourCrowd, each agent-step",
        each / their_each,
        0.0..=0.35,
        format!("{each:.0} and {their_each:.0} ns"),
    );
    report(
        "baking / Recast",
        baking / their_baking,
        0.0..=2.0,
        format!("{baking:.0} and {their_baking:.0} ms"),
    );
}

/// The layout of Moving AI's warehouse-10-20-10-2-1: 10 by 20 shelves of 10 by 2, a cell apart.
pub fn orders() {
    let is_blocked = |x: usize, y: usize| {
        x == 0
            || x == 160
            || y == 0
            || y == 62
            || ((26..135).contains(&x) && (x - 26) % 11 < 10 && (2..61).contains(&y) && (y - 2) % 3 < 2)
    };
    let cells = || (0..63).flat_map(|y| (0..161).map(move |x| (x, y)));
    let free: Vec<_> = cells()
        .filter(|&(x, y)| !is_blocked(x, y))
        .map(|(x, y)| Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0))
        .collect();
    let ordered = || {
        let map = Map::new(161, cells().map(|(x, y)| is_blocked(x, y)).collect::<Vec<_>>());
        let (mut sim, mut random) =
            (Simulation::builder().map(map).build().unwrap(), fastrand::Rng::with_seed(1));
        for _ in 0..1000 {
            let id = sim.spawn("traveller", free[random.usize(..free.len())]).unwrap();
            sim.set_target(id, free[random.usize(..free.len())]).unwrap();
        }
        sim
    };
    report_spikes("1,000 orders at once: slowest / median step", 600, ordered, 4.0);
    let mut sim = ordered();
    let starts: Vec<_> = sim.agents().map(|agent| agent.position()).collect();
    let is_waiting = |(agent, &start): (moonsteer::AgentRef, &Vec3)| {
        agent.position() == start && agent.target() != Some(start.into())
    };
    while sim.steps() < 6000 && sim.agents().zip(&starts).any(is_waiting) {
        sim.step();
    }
    report("steps until the last of them sets off", sim.steps() as f64, 0.0..=15.0, String::new());
}

/// Pillars, and a cell round (20, 20) whose door is the gap at (23, 20).
fn prison(side: i32) -> Simulation {
    let is_blocked = |x: i32, y: i32| {
        ((x - 20).abs().max((y - 20).abs()) == 3 && (x, y) != (23, 20)) || x % 8 + y % 8 == 0
    };
    let cells: Vec<_> = (0..side).flat_map(|y| (0..side).map(move |x| is_blocked(x, y))).collect();
    Simulation::builder().map(Map::new(side as usize, cells)).build().unwrap()
}

/// Microseconds to shut the door, learn that there is no way, open it and find one; and the most steps that
/// it took to learn.
fn toggle_door(side: i32) -> [f64; 2] {
    let (mut sim, mut slowest) = (prison(side), 0);
    let time = seconds(|| {
        for _ in 0..200 {
            let door = sim.add_obstacle(Obstacle::Wall { from: at(23.5, 19.5), to: at(23.5, 21.5) }).unwrap();
            let [shut_in, let_out] = [(); 2].map(|()| sim.spawn("traveller", at(20.5, 20.5)).unwrap());
            sim.set_target(shut_in, at(side as f32 - 2.5, side as f32 - 2.5)).unwrap();
            let is_told = |_: &u32| {
                sim.step();
                sim.drain_events().any(|event| matches!(event, Event::Unreachable { .. }))
            };
            slowest = slowest.max((1..1000).find(is_told).unwrap());
            sim.despawn(shut_in).unwrap();
            sim.remove_obstacle(door).unwrap();
            sim.set_target(let_out, at(30.5, 30.5)).unwrap();
            sim.step();
            sim.despawn(let_out).unwrap();
        }
    });
    [time * 1e6 / 200.0, slowest.into()]
}

pub fn door() {
    let [small, _, large, steps] =
        best(|| [toggle_door(64), toggle_door(512)].as_flattened().try_into().unwrap());
    report(
        "a door on a map of 512 / of 64",
        large / small,
        0.0..=1.25,
        format!("{large:.0} and {small:.0} µs"),
    );
    report("steps until no way is known", steps, 0.0..=2.0, String::new());
}

pub fn walls() {
    let load = |count| {
        let mut sim = Simulation::builder().build().unwrap();
        1e3 * seconds(|| {
            for (from, along) in scatter(count) {
                sim.add_obstacle(Obstacle::Wall { from: from.extend(0.0), to: (from + along).extend(0.0) })
                    .unwrap();
            }
            let id = sim.spawn("traveller", at(5.0, 5.0)).unwrap();
            sim.set_target(id, at(25.0, 25.0)).unwrap();
            sim.step();
        })
    };
    let [few, many] = best(|| [10_000, 100_000].map(load));
    report("loading 100,000 / 10,000 walls", many / few, 0.0..=13.0, format!("{many:.0} and {few:.0} ms"));
}
