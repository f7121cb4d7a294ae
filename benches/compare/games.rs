//! Flocks, and scenes as games have them, each against the plain Rust flock.

use std::time::Duration;

use moonsteer::{AgentId, Bounds, Builder, Edge, Obstacle, Simulation, Vec3};

use crate::workloads::{OWN_PACK, TIMED, at, best, cost, deepest_overlap, flock, flock_with, is_wanted};
use crate::{peers, report};

const HORDE_STEPS: usize = 360;

fn walled(side: f32) -> Builder {
    Simulation::builder().bounds(Bounds::new(Vec3::ZERO, at(side, side), Edge::Solid))
}

/// Spawns agents at seeded places in an area, and returns each with its place.
fn spread(
    sim: &mut Simulation,
    behaviour: &str,
    count: usize,
    (min, max): (Vec3, Vec3),
    speed: f32,
) -> Vec<(AgentId, Vec3)> {
    let mut random = fastrand::Rng::with_seed(sim.agent_count() as u64);
    let spawn = |_| {
        let place = min + (max - min) * at(random.f32(), random.f32());
        let (sine, cosine) = (random.f32() * std::f32::consts::TAU).sin_cos();
        let id = sim.spawn(behaviour, place).unwrap();
        sim.set_motion(id, place, at(cosine, sine) * speed).unwrap();
        (id, place)
    };
    (0..count).map(spawn).collect()
}

fn add_rocks(sim: &mut Simulation, rocks: &[(f32, f32, f32)]) {
    for &(x, y, radius) in rocks {
        sim.add_obstacle(Obstacle::Circle { centre: at(x, y), radius }).unwrap();
    }
}

fn boids() -> Simulation {
    let mut sim = walled(316.0).build().unwrap();
    add_rocks(
        &mut sim,
        &[
            (60.0, 60.0, 8.0),
            (160.0, 90.0, 12.0),
            (250.0, 70.0, 6.0),
            (90.0, 200.0, 10.0),
            (220.0, 230.0, 15.0),
        ],
    );
    sim.add_obstacle(Obstacle::Wall { from: at(140.0, 150.0), to: at(200.0, 170.0) }).unwrap();
    spread(&mut sim, "boid", 10_000, (at(2.0, 2.0), at(314.0, 314.0)), 2.0);
    sim
}

fn herd() -> Simulation {
    let mut sim = walled(400.0).build().unwrap();
    for (behaviour, count) in [("deer", 10_000), ("wolf", 100)] {
        spread(&mut sim, behaviour, count, (at(2.0, 2.0), at(398.0, 398.0)), 0.0);
    }
    sim
}

fn horde() -> Simulation {
    let mut sim = Simulation::builder().pack(OWN_PACK).build().unwrap();
    for (id, _) in spread(&mut sim, "zombie", 3000, (at(-20.0, -20.0), at(20.0, 20.0)), 0.0) {
        sim.set_target(id, Vec3::ZERO).unwrap();
    }
    sim
}

fn walkers() -> Simulation {
    let mut sim = Simulation::builder().build().unwrap();
    add_rocks(&mut sim, &[(0.0, 20.0, 4.0), (0.0, -20.0, 4.0)]);
    for (left, onward) in [(-45.0, 60.0), (5.0, -60.0)] {
        for (id, place) in spread(&mut sim, "walker", 1500, (at(left, -50.0), at(left + 40.0, 50.0)), 0.0) {
            sim.set_target(id, place + at(onward, 0.0)).unwrap();
        }
    }
    sim
}

/// Walkers among rocks, which have had time to stop. With `has_orders` each has just walked to a place of its own.
fn standing(has_orders: bool) -> Simulation {
    let mut sim = Simulation::builder().build().unwrap();
    add_rocks(&mut sim, &[(50.0, 50.0, 4.0), (150.0, 150.0, 4.0)]);
    for (id, place) in spread(&mut sim, "walker", 10_000, (Vec3::ZERO, at(200.0, 200.0)), 0.0) {
        if has_orders {
            sim.set_target(id, place + Vec3::X).unwrap();
        }
    }
    (0..600).for_each(|_| sim.step());
    sim
}

/// Fifty different brains have four agents each, which is too few to compile.
fn many_brains() -> Simulation {
    let files = (0..50).flat_map(|kind| {
        let steer = format!(r#"{{ "separation", weight = {} }}, "alignment", "cohesion""#, 2 + kind);
        [
            (
                format!("scripts/brains/kind{kind}.lua"),
                format!("return brain {{ steer = blend {{ {steer} }} }}"),
            ),
            (format!("behaviours/kind{kind}.ron"), format!(r#"(script: "kind{kind}")"#)),
        ]
    });
    flock_with(Simulation::builder().pack_from_memory("kinds", files), 200, |number| {
        format!("kind{}", number % 50)
    })
}

/// A name, what makes the world, the steps to time, and the most that each agent may cost against the plain flock.
type Workload = (&'static str, fn() -> Simulation, usize, f64);

fn compare(workloads: &[Workload]) {
    for &(name, make, steps, target) in workloads.iter().filter(|workload| is_wanted(workload.0)) {
        let mut passes = String::new();
        let [plain, ours] = best(|| {
            let mut sim = make();
            let before = sim.telemetry().clone();
            let (ours, after) = (cost(&mut sim, steps), sim.telemetry());
            let all = (after.stepping() - before.stepping()).as_secs_f64();
            let share = |((pass, after), (_, before)): ((_, Duration), (_, Duration))| {
                let percent = (after - before).as_secs_f64() / all * 100.0;
                (percent >= 1.0).then(|| format!(" {pass} {percent:.0}%"))
            };
            passes = after.passes().zip(before.passes()).filter_map(share).collect();
            [peers::flock(10_000), ours]
        });
        let detail = format!("{ours:.0} and {plain:.0} ns;{passes}");
        report(&format!("{name} / plain Rust flock"), ours / plain, 0.0..=target, detail);
    }
}

pub fn flocks() {
    compare(&[
        ("catalogue_flock", || flock("catalogue_boid", 10_000, 1), TIMED, 0.8),
        ("own_flock", || flock("own_boid", 10_000, 1), TIMED, 0.8),
        ("many_brains", many_brains, 600, 13.5),
        ("shoal", || flock("shoaler", 10_000, 1), TIMED, 1.2),
    ]);
}

pub fn games() {
    compare(&[
        ("boids", boids, 120, 2.5),
        ("herd", herd, 120, 3.0),
        ("horde", horde, HORDE_STEPS, 2.0),
        ("walkers", walkers, 300, 3.0),
        ("idlers", || standing(false), 300, 0.4),
        ("arrived", || standing(true), 300, 0.4),
    ]);
}

pub fn rapier() {
    let places = |sim: &Simulation| sim.agents().map(|agent| agent.position()).collect::<Vec<_>>();
    let [ours, overlap, theirs, their_overlap] = best(|| {
        let mut sim = horde();
        let (theirs, their_places) = peers::rapier_horde(&places(&sim), HORDE_STEPS);
        let ours = cost(&mut sim, HORDE_STEPS);
        [ours, deepest_overlap(&places(&sim), 0.3), theirs, deepest_overlap(&their_places, 0.3)]
    });
    report("horde / rapier2d", ours / theirs, 0.0..=1.0, format!("{ours:.0} and {theirs:.0} ns"));
    report(
        "horde, deepest overlap in millimetres",
        overlap * 1e3,
        0.0..=15.0,
        format!("rapier2d's is {:.0}", their_overlap * 1e3),
    );
}
