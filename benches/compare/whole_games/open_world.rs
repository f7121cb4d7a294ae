//! A square kilometre of hills round a town of two-storey houses, with 100 busy agents and 2,900 idle ones.

use std::hint::black_box;

use moonsteer::{AgentId, Event, Level, Simulation, Vec3};

use super::dice::Dice;
use crate::peers::flock_step;
use crate::report;
use crate::workloads::{at, median, seconds, steadied, worst};

/// These are in metres: half of the world's side and of the flat town's, a square of terrain, and a house's plot.
const HALF: f32 = 500.0;
const TOWN: f32 = 80.0;
const QUAD: f32 = 4.0;
const PLOT: f32 = 20.0;
const DOOR_WIDTHS: [f32; 4] = [0.9, 1.0, 1.2, 1.5];
const BUSY: usize = 100;
const AGENTS: usize = 3000;
const FRAMES: usize = 600;
const TOWNSMAN: &str =
    r#"(script: "go_to", vehicle: (max_speed: 2, radius: 0.3, solid: true, avoid_horizon: 1.5))"#;

fn on_terrain(x: f32, y: f32) -> Vec3 {
    let wildness = ((x.abs().max(y.abs()) - TOWN) / 60.0).clamp(0.0, 1.0);
    let hills = 14.0 * (x / 90.0).sin() * (y / 70.0).cos() + 4.0 * (x / 23.0 + 1.0).sin() * (y / 29.0).sin();
    Vec3::new(x, y, wildness * hills)
}

fn house_at(index: usize) -> Vec3 {
    let (column, row) = ((index % 8) as f32, (index / 8) as f32);
    at(column * PLOT + row * 0.037 - 75.0, row * PLOT - 75.0)
}

/// Each four corners are a quad.
#[derive(Default)]
struct Quads(Vec<Vec3>);

impl Quads {
    fn add_box(&mut self, min: Vec3, max: Vec3) {
        for (axis, face) in (0..3).flat_map(|axis| [(axis, min[axis]), (axis, max[axis])]) {
            let (across, up) = [(1, 2), (0, 2), (0, 1)][axis];
            for (first, second) in [(min, min), (max, min), (max, max), (min, max)] {
                let mut corner = Vec3::splat(face);
                (corner[across], corner[up]) = (first[across], second[up]);
                self.0.push(corner);
            }
        }
    }

    /// It is 10 m by 8, with a door in the south wall and stairs along the north one.
    fn add_house(&mut self, corner: Vec3, door: f32) {
        let shell = [
            ([0.0, 0.0, 0.0], [5.0 - door / 2.0, 0.2, 6.0]),
            ([5.0 + door / 2.0, 0.0, 0.0], [10.0, 0.2, 6.0]),
            ([0.0, 0.0, 2.2], [10.0, 0.2, 6.0]),
            ([0.0, 7.8, 0.0], [10.0, 8.0, 6.0]),
            ([0.0, 0.0, 0.0], [0.2, 8.0, 6.0]),
            ([9.8, 0.0, 0.0], [10.0, 8.0, 6.0]),
            ([0.0, 0.0, 2.8], [10.0, 6.0, 3.0]),
            ([7.4, 6.0, 2.8], [10.0, 8.0, 3.0]),
            ([0.0, 0.0, 6.0], [10.0, 8.0, 6.2]),
        ];
        let stair =
            |step: f32| ([2.0 + step * 0.36, 6.0, 0.0], [2.36 + step * 0.36, 7.8, 0.2 * (step + 1.0)]);
        for (min, max) in shell.into_iter().chain((0..15u8).map(f32::from).map(stair)) {
            self.add_box(corner + Vec3::from(min), corner + Vec3::from(max));
        }
    }
}

fn level() -> Level {
    let (mut quads, lines) =
        (Quads::default(), (0..(2.0 * HALF / QUAD) as u16).map(|it| f32::from(it) * QUAD - HALF));
    for (x, y) in lines.clone().flat_map(|y| lines.clone().map(move |x| (x, y))) {
        quads.0.extend(
            [(x, y), (x + QUAD, y), (x + QUAD, y + QUAD), (x, y + QUAD)].map(|(x, y)| on_terrain(x, y)),
        );
        let has_rock = (((x as i32 * 7919 + y as i32 * 104729) as u32).wrapping_mul(2654435761) >> 16)
            .is_multiple_of(40);
        if has_rock && x.abs().max(y.abs()) > TOWN + QUAD {
            quads.add_box(on_terrain(x, y) + Vec3::new(1.0, 1.0, -1.0), on_terrain(x, y) + 2.5);
        }
    }
    (0..64).for_each(|index| quads.add_house(house_at(index), DOOR_WIDTHS[index % 4]));
    let firsts = (0..quads.0.len() as u32).step_by(4);
    Level::new(
        quads.0,
        firsts.flat_map(|it| [[it, it + 1, it + 2], [it, it + 2, it + 3]]).collect::<Vec<_>>(),
    )
}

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
        let (mut sim, level) = (builder.build().unwrap(), level());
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
