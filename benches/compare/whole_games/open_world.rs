//! A square kilometre of hills round a town of two-storey houses, with 100 busy agents and 2,900 idle ones.

use std::hint::black_box;

use moonsteer::{AgentId, Event, Simulation, Vec3};

use super::countryside::{PLOT, TOWN, house_at, level, on_terrain};
use super::dice::Dice;
use crate::peers::flock_step;
use crate::report;
use crate::workloads::{at, median, seconds, steadied, worst};

/// This is half of the world's side, in metres.
const HALF: f32 = 500.0;
const BUSY: usize = 100;
const AGENTS: usize = 3000;
const FRAMES: usize = 600;
const TOWNSMAN: &str =
    r#"(script: "go_to", vehicle: (max_speed: 2, radius: 0.3, solid: true, avoid_horizon: 1.5))"#;

/// Sends an agent to either floor of a house with a wide door, in the middle of the town.
fn send_on_errand(sim: &mut Simulation, dice: &mut Dice, id: AgentId) {
    let house = house_at(8 * dice.between(2.0, 6.0) as usize + 3 + 4 * dice.between(0.0, 2.0) as usize);
    let room =
        Vec3::new(dice.between(2.0, 8.0), dice.between(2.0, 5.0), 3.0 * dice.between(0.0, 2.0).floor());
    sim.set_target(id, house + room).unwrap();
}

fn play(sim: &mut Simulation) -> Vec<f64> {
    let (mut dice, player) = (Dice::new(), sim.spawn("player", Vec3::ZERO).unwrap());
    for _ in 0..BUSY {
        let place =
            at(dice.between(-50.0, 50.0), PLOT * dice.between(1.0, 6.0).floor() + dice.between(-65.0, -59.0));
        let id = sim.spawn("townsman", place).unwrap();
        send_on_errand(sim, &mut dice, id);
    }
    while sim.agent_count() <= AGENTS {
        let [x, y] = [(); 2].map(|()| dice.between(8.0 - HALF, HALF - 8.0));
        if x.abs().max(y.abs()) > TOWN {
            sim.spawn("townsman", on_terrain(x, y)).unwrap();
        }
    }
    let mut play_frame = |frame: usize| {
        let (sine, cosine) = (frame as f32 / 600.0).sin_cos();
        sim.set_motion(player, at(50.0 * sine, 0.0), at(5.0 * cosine, 0.0)).unwrap();
        sim.step();
        for event in sim.drain_events().collect::<Vec<_>>() {
            if let Event::Emitted { agent, .. } = event {
                send_on_errand(sim, &mut dice, agent);
            }
        }
        black_box(sim.poses().collect::<Vec<_>>());
    };
    (0..FRAMES).map(|frame| seconds(|| play_frame(frame))).collect()
}

pub fn open_world() {
    let (unit, mut baking) = (flock_step(), 0.0);
    let frames = steadied(|| {
        let builder = Simulation::builder().pack_from_memory("game", [("behaviours/townsman.ron", TOWNSMAN)]);
        let (mut sim, level) = (builder.build().unwrap(), level(-at(HALF, HALF), 2.0 * HALF));
        baking = seconds(|| sim.set_level(Some(level)).unwrap());
        play(&mut sim)
    });
    let detail = format!("the median is {:.1} F; baking took {baking:.1} s", median(&frames) / unit);
    report(
        "open world: worst frame / F",
        worst(&frames) / unit,
        0.0..=2.0 + 20.0 * AGENTS as f64 / 1e4,
        detail,
    );
}
