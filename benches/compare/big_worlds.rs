//! Levels in pieces, and agents that are far from every viewer.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use moonsteer::{AgentId, BakedLevel, Simulation, Spawn, Vec3};

use crate::peers::flock_step;
use crate::report;
use crate::steadiness::held;
use crate::whole_games::countryside::{PLOT, level, on_terrain};
use crate::workloads::{
    at, best, cost, median, percentile, scatter, seconds, steadied, steadied_together, worst,
};

/// A piece is this many metres square.
const PIECE: f32 = 128.0;

fn town(detail: &str) -> Simulation {
    let walker = format!(r#"(extends: "walker", vehicle: (max_speed: 2, radius: 0.3), detail: [{detail}])"#);
    Simulation::builder().pack_from_memory("town", [("behaviours/townsman.ron", walker)]).build().unwrap()
}

fn viewer(sim: &mut Simulation, place: Vec3) -> AgentId {
    sim.spawn_with(&Spawn::new("player", place).tag("viewer", true)).unwrap()
}

fn piece(column: i32, row: i32) -> BakedLevel {
    level(at(column as f32 - 0.5, row as f32 - 0.5) * PIECE, PIECE).bake().unwrap()
}

/// Returns the most megabytes that `work` held at once, as seen once a millisecond.
fn peak(work: impl FnOnce()) -> f64 {
    let (before, is_done) = (held(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let look = || (std::thread::sleep(std::time::Duration::from_millis(1)), held()).1;
            std::iter::repeat_with(look)
                .take_while(|_| !is_done.load(Ordering::Relaxed))
                .fold(before, f64::max)
        });
        work();
        is_done.store(true, Ordering::Relaxed);
        (watcher.join().unwrap() - before) / 1e6
    })
}

pub fn baking() {
    let (unit, kilometre, house) =
        (flock_step(), level(at(-500.0, -500.0), 1000.0), level(at(-20.0, 0.0), PLOT));
    let [whole, one] = best(|| [&kilometre, &house].map(|level| seconds(|| drop(level.bake()))));
    report(
        "baking one house / the square kilometre",
        one / whole,
        0.0..=0.01,
        format!("{:.0} and {:.0} ms", one * 1e3, whole * 1e3),
    );
    report("megabytes to bake that kilometre", peak(|| drop(kilometre.bake())), 0.0..=300.0, String::new());
    let pieces: Vec<_> = (0..9).map(|key| piece(key % 3 - 1, key / 3 - 1)).collect();
    let times = steadied(|| {
        let mut sim = town("");
        (0..).zip(&pieces).for_each(|(key, piece)| sim.put_level_piece(key, piece).unwrap());
        for (place, way) in scatter(100) {
            let id = sim.spawn("townsman", on_terrain(place.x - 15.0, place.y - 15.0)).unwrap();
            sim.set_target(id, way.extend(0.0) * 20.0).unwrap();
        }
        let mut times = Vec::new();
        for (key, piece) in (0..).zip(&pieces) {
            (0..120).for_each(|_| sim.step());
            times.push(seconds(|| (sim.remove_level_piece(key).unwrap(), sim.step()).1));
            times.push(seconds(|| (sim.put_level_piece(key, piece).unwrap(), sim.step()).1));
        }
        times
    });
    let detail = format!("the median is {:.2}", median(&times) / unit);
    report("a piece of 128 m in or out, and a step / F", worst(&times) / unit, 0.0..=2.0, detail);
}

/// A viewer crosses a world of so many pieces, with the nine round it in. Each piece has walkers of its own, which stay
/// when it goes. Returns the frames' times, and the megabytes that were held in each.
fn cross(pieces: &[[Vec<u8>; 3]]) -> [Vec<f64>; 2] {
    let (before, mut sim, mut frames) =
        (held(), town("(beyond: 60, every: 0.25)"), [(); 2].map(|()| Vec::new()));
    let (eye, mut loaded) = (viewer(&mut sim, Vec3::ZERO), VecDeque::new());
    for (column, files) in pieces.iter().enumerate() {
        // A game reads these on another thread.
        let fresh = files.each_ref().map(|bytes| BakedLevel::from_bytes(bytes).unwrap());
        for frame in 0..120 {
            let place = on_terrain((column as f32 - 1.0 + frame as f32 / 120.0) * PIECE, 0.0);
            frames[0].push(seconds(|| {
                if let Some(piece) = fresh.get(frame) {
                    let key = (3 * column + frame) as u32;
                    sim.put_level_piece(key, piece).unwrap();
                    loaded.push_back(key);
                    for (place, way) in scatter(20) {
                        let home = at(column as f32 + 2.0, frame as f32 - 1.0) * PIECE + place.extend(0.0);
                        let goal = on_terrain(home.x + 20.0 * way.x, home.y + 20.0 * way.y);
                        sim.spawn_with(&Spawn::new("townsman", on_terrain(home.x, home.y)).target(goal))
                            .unwrap();
                    }
                } else if loaded.len() > 9 {
                    loaded.pop_front().into_iter().for_each(|key| drop(sim.remove_level_piece(key)));
                }
                sim.set_motion(eye, place + Vec3::X * 2.0 * PIECE, Vec3::ZERO).unwrap();
                sim.step();
                sim.drain_events().count();
            }));
            frames[1].push((held() - before) / 1e6);
        }
    }
    frames
}

pub fn streaming() {
    let pieces: Vec<_> = (2..66).map(|column| [-1, 0, 1].map(|row| piece(column, row).to_bytes())).collect();
    let [[small, small_memory], [large, large_memory]] =
        [8, 64].map(|count| steadied_together(|| cross(&pieces[..count])));
    // The first three columns are the world filling up.
    let [small, large] =
        [small, large].map(|times| [50, 99].map(|percent| percentile(&times[360..], percent) * 1e3));
    for (name, at) in [("median", 0), ("99th percentile", 1)] {
        let detail = format!("{:.2} and {:.2} ms", large[at], small[at]);
        report(&format!("8 km / 1 km streamed: {name} frame"), large[at] / small[at], 0.0..=1.3, detail);
    }
    let [small, large] = [small_memory, large_memory].map(|memory| worst(&memory));
    report("8 km / 1 km streamed: memory", large / small, 0.0..=1.3, format!("{large:.0} and {small:.0} MB"));
}

/// Adds walkers at the usual density, whose trips outlast the run.
fn add_walkers(sim: &mut Simulation, count: usize, corner: Vec3) {
    for (place, way) in scatter(count) {
        let place = corner + place.extend(0.0);
        sim.spawn_with(&Spawn::new("townsman", place).target(place + way.extend(0.0) * 50.0)).unwrap();
    }
}

pub fn detail() {
    let step = |near: usize, others: usize, every: &str| {
        let mut sim = town(&format!("(beyond: 300, every: {every})"));
        let eye = viewer(&mut sim, Vec3::ZERO);
        sim.set_motion(eye, Vec3::ZERO, at(5.0, 0.0)).unwrap();
        add_walkers(&mut sim, near, Vec3::ZERO);
        add_walkers(&mut sim, others, at(400.0, 0.0));
        cost(&mut sim, 30);
        cost(&mut sim, 300) * sim.agent_count() as f64
    };
    let [alone, with_sleepers, far] =
        best(|| [step(2000, 0, "inf"), step(2000, 100_000, "inf"), step(0, 2000, "0.25")]);
    report("2,000 near and 100,000 suspended / the 2,000", with_sleepers / alone, 0.0..=1.3, String::new());
    report(
        "an agent at every: 0.25 / a near one",
        far / alone,
        0.0..=0.15,
        format!("{:.0} and {:.0} ns", far / 2e3, alone / 2e3),
    );
}
