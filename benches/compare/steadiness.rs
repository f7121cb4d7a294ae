//! Memory, long frames and reloading.

use std::time::Duration;

use moonsteer::{Event, Simulation};

use crate::workloads::{PACK, cost, flock, flock_with, median, seconds, steadied, worst};
use crate::{ALLOCATOR, report};

/// Lua's memory comes from the same allocator.
pub fn held() -> f64 {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}

pub fn memory() {
    let before = held();
    let mut sim = flock("catalogue_boid", 100_000, 1);
    report("bytes an agent, at 100,000", (held() - before) / 1e5, 0.0..=1024.0, String::new());
    let (settled, steps) = (held(), std::env::var("STEPS").map_or(100, |steps| steps.parse().unwrap()));
    cost(&mut sim, steps);
    report(
        &format!("memory after / before {steps} steps of 100,000"),
        (held() - before) / (settled - before),
        0.0..=1.05,
        String::new(),
    );

    let mut sim = flock("own_boid", 100, 1);
    let mut reload = |times| {
        (0..times).for_each(|_| (sim.reload().unwrap(), sim.step(), drop(sim.drain_events())).0);
        held()
    };
    let (early, late) = (reload(10), reload(1000));
    report("kilobytes gained in 1,000 reloads", (late - early).max(0.0) / 1e3, 0.0..=100.0, String::new());
}

/// Reports the slowest of so many steps against their median.
pub fn report_spikes(what: &str, steps: usize, make: impl Fn() -> Simulation, most: f64) {
    let times = steadied(|| {
        let mut sim = make();
        (0..steps).map(|_| seconds(|| sim.step())).collect()
    });
    report(
        what,
        worst(&times) / median(&times),
        0.0..=most,
        format!("median {:.2} ms", median(&times) * 1e3),
    );
}

pub fn spikes() {
    report_spikes("slowest / median of 1,000 steps", 1000, || flock("own_boid", 10_000, 1), 2.0);
}

pub fn reload() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("behaviours")).unwrap();
    let save = |speed: f32| {
        let text = format!(r#"(extends: "catalogue_boid", vehicle: (max_speed: {speed}))"#);
        std::fs::write(folder.path().join("behaviours/it.ron"), text).unwrap();
    };
    save(4.0);
    let mut sim =
        flock_with(Simulation::builder().pack(PACK).pack(folder.path()).watch(true), 10_000, |_| "it".into());
    let step = cost(&mut sim, 30) * 1e-5;
    let (mut delays, mut swaps) = (Vec::new(), Vec::new());
    for speed in (1..=15u8).map(|round| 1.0 / f32::from(round)) {
        delays.push(seconds(|| {
            save(speed);
            while sim.agents().any(|agent| agent.velocity().length() > speed * 1.001) {
                sim.step();
            }
        }));
        save(speed * 1.0005);
        std::thread::sleep(Duration::from_millis(200));
        drop(sim.drain_events());
        swaps.push(seconds(|| _ = sim.advance(0.0)));
        assert!(sim.drain_events().eq([Event::Reloaded]));
    }
    report(
        "ms from a save to changed motion, 10,000 agents",
        median(&delays) * 1e3,
        0.0..=100.0,
        format!("worst {:.0}", worst(&delays) * 1e3),
    );
    report("swapping under 10,000 agents / a step", median(&swaps) / step, 0.0..=1.0, String::new());
}
