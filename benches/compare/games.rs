//! Scenes as games have them, each against the plain Rust flock.

use moonsteer::{AgentId, Bounds, Builder, Edge, Obstacle, Simulation, Vec3};

use crate::workloads::{OWN_PACK, at, best, cost};
use crate::{peers, report};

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

fn boids() -> f64 {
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
    cost(&mut sim, 120)
}

fn herd() -> f64 {
    let mut sim = walled(400.0).build().unwrap();
    for (behaviour, count) in [("deer", 10_000), ("wolf", 100)] {
        spread(&mut sim, behaviour, count, (at(2.0, 2.0), at(398.0, 398.0)), 0.0);
    }
    cost(&mut sim, 120)
}

/// Its cost, and the deepest overlap at its end.
fn horde() -> (f64, f64) {
    let mut sim = Simulation::builder().pack(OWN_PACK).build().unwrap();
    for (id, _) in spread(&mut sim, "zombie", 3000, (at(-20.0, -20.0), at(20.0, 20.0)), 0.0) {
        sim.set_target(id, Vec3::ZERO).unwrap();
    }
    let cost = cost(&mut sim, 360);
    let places: Vec<_> = sim.agents().map(|agent| agent.position()).collect();
    let gaps = places.iter().enumerate().flat_map(|(at, a)| places[..at].iter().map(|b| a.distance(*b)));
    (cost, (0.6 - gaps.fold(0.6, f32::min)).into())
}

fn walkers() -> f64 {
    let mut sim = Simulation::builder().build().unwrap();
    add_rocks(&mut sim, &[(0.0, 20.0, 4.0), (0.0, -20.0, 4.0)]);
    for (left, onward) in [(-45.0, 60.0), (5.0, -60.0)] {
        for (id, place) in spread(&mut sim, "walker", 1500, (at(left, -50.0), at(left + 40.0, 50.0)), 0.0) {
            sim.set_target(id, place + at(onward, 0.0)).unwrap();
        }
    }
    cost(&mut sim, 300)
}

pub fn games() {
    let [plain, boids, herd, walkers, horde, overlap] = best(|| {
        let (horde, overlap) = horde();
        [peers::flock(10_000), boids(), herd(), walkers(), horde, overlap]
    });
    for (name, cost, target) in
        [("boids", boids, 2.5), ("herd", herd, 2.5), ("walkers", walkers, 4.0), ("horde", horde, 4.0)]
    {
        report(
            &format!("{name} / plain Rust flock"),
            cost / plain,
            0.0..=target,
            format!("{cost:.0} and {plain:.0} ns"),
        );
    }
    report("horde, deepest overlap in metres", overlap, 0.0..=0.05, String::new());
}
