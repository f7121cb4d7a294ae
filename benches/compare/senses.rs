//! Spots, and lines of sight.

use moonsteer::{Level, Simulation, Spawn, Vec3};

use crate::report;
use crate::workloads::{TIMED, best, flock, scatter, seconds};

const SPOTS: usize = 10_000;
const LINES: usize = 20_000;
/// A line is up to this many metres long, as a guard's sight is.
const SIGHT: f32 = 20.0;

pub fn spots() {
    let mut sims = [0, SPOTS].map(|spots| {
        let mut sim = flock("catalogue_boid", 10_000, 1);
        for (place, _) in scatter(spots) {
            sim.spawn_with(&Spawn::new("spot", place.perp().abs().extend(0.0)).tag("bed", true)).unwrap();
        }
        sim.step();
        sim
    });
    let [without, with] = best(|| sims.each_mut().map(|sim| seconds(|| (0..TIMED).for_each(|_| sim.step()))));
    let detail = format!("{:.2} and {:.2} ms", with * 1e3 / TIMED as f64, without * 1e3 / TIMED as f64);
    report("a flock with 10,000 spots / without", with / without, 0.0..=1.05, detail);
}

pub fn sight() {
    let keep = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/scenes/keep.obj");
    let level = Level::read(std::env::var("LEVEL").as_deref().unwrap_or(keep)).unwrap();
    let (sim, mut random) =
        (Simulation::builder().level(level).build().unwrap(), fastrand::Rng::with_seed(1));
    let mut place_near = |centre: Vec3, reach: f32| {
        sim.nearest_free(
            centre
                + (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5) * Vec3::new(reach, reach, 8.0),
            0.3,
        )
    };
    let pairs = std::iter::repeat_with(|| {
        let from = place_near(Vec3::ZERO, 120.0)?;
        Some([from, place_near(from, SIGHT * std::f32::consts::SQRT_2)?])
    });
    let (lines, eyes): (Vec<_>, _) = (pairs.flatten().take(LINES).collect(), Vec3::Z * 1.6);
    let time = |ask: &dyn Fn(Vec3, Vec3) -> bool| {
        seconds(|| _ = std::hint::black_box(lines.iter().filter(|it| ask(it[0], it[1])).count()))
    };
    let [sight, cast] = best(|| {
        [
            time(&|from, to| sim.sees(from + eyes, to + eyes)),
            time(&|from, to| sim.cast(from, to, 0.0).is_some()),
        ]
    });
    let detail = format!("{:.0} and {:.0} ns", sight * 1e9 / LINES as f64, cast * 1e9 / LINES as f64);
    report("a line of sight on a level / a cast", sight / cast, 0.0..=1.25, detail);
}
