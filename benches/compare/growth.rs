//! Ten times as many members, claimants or spawns should cost about ten times as much.

use moonsteer::{Power, Simulation, Vec3};

use crate::report;
use crate::workloads::{at, best, scatter, seconds};

const FEW: usize = 1000;

fn time_steps(sim: &mut Simulation, steps: usize) -> f64 {
    let time = seconds(|| (0..steps).for_each(|_| sim.step()));
    assert_eq!(sim.telemetry().script_errors, 0);
    time
}

fn with_brain(script: &str) -> Simulation {
    let files = [("behaviours/it.ron", r#"(script: "it")"#), ("scripts/brains/it.lua", script)];
    Simulation::builder().pack_from_memory("growth", files).allow(Power::Spawn).build().unwrap()
}

fn formation(count: usize) -> f64 {
    let mut sim = Simulation::builder().set("soldier.params.shape", r#""box""#).build().unwrap();
    let leader = sim.spawn("sergeant", Vec3::ZERO).unwrap();
    sim.set_target(leader, at(-100.0, 0.0)).unwrap();
    for (place, _) in scatter(count) {
        let id = sim.spawn("soldier", place.extend(0.0)).unwrap();
        sim.set_target(id, leader).unwrap();
    }
    time_steps(&mut sim, 20)
}

/// All claim a place that has room for half of them.
fn claimants(count: usize) -> f64 {
    let mut sim = with_brain(&format!(
        r#"return brain {{
            start = "out",
            states = {{
                out = {{ think = function() return "inside" end }},
                inside = {{ claim = function() return "hall", "seat", {} end, lasts = 0.05, next = "out" }},
            }},
        }}"#,
        count / 2
    ));
    for (place, _) in scatter(count) {
        sim.spawn("it", place.extend(0.0)).unwrap();
    }
    time_steps(&mut sim, 20)
}

fn spawns(count: usize) -> f64 {
    let mut sim = with_brain(&format!(
        r#"return brain {{ enter = function(me)
            for index = 1, {count} do me:spawn("traveller", vec(index % 100, index // 100) * 3) end
        end }}"#
    ));
    sim.spawn("it", Vec3::ZERO).unwrap();
    let time = time_steps(&mut sim, 2);
    assert_eq!(sim.agent_count(), count + 1);
    time
}

pub fn growth() {
    let jobs =
        [("formation members", formation as fn(usize) -> f64), ("claimants", claimants), ("spawns", spawns)];
    for (name, job) in jobs {
        let [few, many] = best(|| [FEW, 10 * FEW].map(job));
        let detail = format!("{:.1} and {:.1} ms", many * 1e3, few * 1e3);
        report(&format!("10,000 / 1,000 {name}"), many / few, 0.0..=13.0, detail);
    }
}
