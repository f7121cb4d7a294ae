use std::time::Instant;

use moonsteer::glam::Vec2;
use moonsteer::{Bounds, Builder, Edge, Simulation, Vec3};

pub const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/contract");
pub const OWN_PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/compare/pack");
pub const WARM_UP: usize = 10;
pub const TIMED: usize = 60;

pub fn at(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

/// The side of a square that holds `count` agents at 0.1 a square metre.
pub fn side(count: usize) -> f32 {
    (count as f32 * 10.0).sqrt()
}

/// Seeded positions in that square, each with a velocity of 2.
pub fn scatter(count: usize) -> impl Iterator<Item = (Vec2, Vec2)> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| {
        (
            Vec2::new(random.f32(), random.f32()) * side(count),
            Vec2::from_angle(random.f32() * std::f32::consts::TAU) * 2.0,
        )
    })
}

pub fn flock_with(builder: Builder, count: usize, behaviour: impl Fn(usize) -> String) -> Simulation {
    let bounds = Bounds::new(Vec3::ZERO, Vec2::splat(side(count)).extend(0.0), Edge::Wrap);
    let mut sim = builder.bounds(bounds).build().unwrap();
    for (number, (position, velocity)) in scatter(count).enumerate() {
        let id = sim.spawn(&behaviour(number), Vec3::ZERO).unwrap();
        sim.set_motion(id, position.extend(0.0), velocity.extend(0.0)).unwrap();
    }
    (0..WARM_UP).for_each(|_| sim.step());
    sim
}

pub fn flock(behaviour: &str, count: usize, threads: usize) -> Simulation {
    flock_with(Simulation::builder().pack(PACK).pack(OWN_PACK).threads(threads), count, |_| behaviour.into())
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

/// Nanoseconds for each agent in each of the next `steps`.
pub fn cost(sim: &mut Simulation, steps: usize) -> f64 {
    let cost = seconds(|| (0..steps).for_each(|_| sim.step())) * 1e9 / (steps * sim.agent_count()) as f64;
    assert_eq!(sim.telemetry().script_errors, 0);
    cost
}

/// Returns whether a scene is to run. `SCENE` may name the only one.
pub fn is_wanted(scene: &str) -> bool {
    std::env::var("SCENE").map_or(true, |only| only == scene)
}

/// Returns the metres by which the two nearest of these bodies overlap.
pub fn deepest_overlap(places: &[Vec3], radius: f32) -> f64 {
    let gaps =
        places.iter().enumerate().flat_map(|(at, a)| places[..at].iter().map(|b| a.distance_squared(*b)));
    (2.0 * radius - gaps.fold(f32::MAX, f32::min).sqrt()).max(0.0).into()
}

/// The least of three rounds of each figure. Taking turns shares out the machine's moods.
pub fn best<const N: usize>(mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    (0..3)
        .map(|_| round())
        .fold([f64::MAX; N], |best, round| std::array::from_fn(|at| best[at].min(round[at])))
}

/// Makes two equal runs, and keeps the lesser time for each frame. That drops the machine's own hiccups.
pub fn steadied_together<const N: usize>(mut run: impl FnMut() -> [Vec<f64>; N]) -> [Vec<f64>; N] {
    let (first, second) = (run(), run());
    std::array::from_fn(|at| {
        first[at].iter().zip(&second[at]).map(|(first, second)| first.min(*second)).collect()
    })
}

pub fn steadied(mut run: impl FnMut() -> Vec<f64>) -> Vec<f64> {
    let [times] = steadied_together(|| [run()]);
    times
}

pub fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * percent / 100]
}

pub fn median(values: &[f64]) -> f64 {
    percentile(values, 50)
}

pub fn worst(times: &[f64]) -> f64 {
    times.iter().copied().fold(0.0, f64::max)
}
