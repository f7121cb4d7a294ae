//! A strategy game on a tile map: group orders, buildings, carts that keep moving, and a hash in every frame.

use std::collections::VecDeque;
use std::hint::black_box;

use moonsteer::{AgentId, Map, Obstacle, ObstacleId, Simulation, Vec3};

use super::dice::Dice;
use super::frames::report_frames;
use crate::peers::flock_step;
use crate::report;
use crate::workloads::{at, median, percentile, seconds, steadied_together};

const SIDE: usize = 512;
const GROUPS: usize = 10;
const GROUP: usize = 200;
const FRAMES: usize = 1800;
const FRAMES_BETWEEN_ORDERS: usize = 180;
const BUILDINGS: usize = 50;
const FRAMES_BETWEEN_BUILDINGS: usize = 18;
const CARTS: usize = 30;
const UNIT: &str = r#"(script: "go_to", vehicle: (max_speed: 5, max_force: 20, radius: 0.4, solid: true, avoid_horizon: 0.7))"#;

/// Round woods, and three ridges with passes 8 tiles wide. The camps at either side are clear.
fn terrain(dice: &mut Dice) -> Vec<bool> {
    let (mut blocked, side) = (vec![false; SIDE * SIDE], SIDE as f32);
    for _ in 0..SIDE * SIDE / 900 {
        let [x, y, radius] = [(55.0, side - 55.0), (8.0, side - 8.0), (2.0, 8.0)]
            .map(|(low, high)| dice.between(low, high) as isize);
        for (across, up) in
            (-radius..=radius).flat_map(|up| (-radius..=radius).map(move |across| (across, up)))
        {
            blocked[(y + up) as usize * SIDE + (x + across) as usize] |=
                across * across + up * up <= radius * radius;
        }
    }
    for (ridge, y) in (1..=3).flat_map(|ridge| (0..SIDE).map(move |y| (ridge, y))) {
        blocked[y * SIDE + ridge * SIDE / 4..][..3].fill((y + ridge * 23) % 64 >= 8);
    }
    blocked
}

fn cart(index: usize, frame: usize) -> Obstacle {
    let (sine, cosine) = (frame as f32 / 600.0 + index as f32).sin_cos();
    let hub = at(0.15 + 0.14 * (index % 6) as f32, 0.1 + 0.2 * (index / 6) as f32) * SIDE as f32;
    Obstacle::Circle { centre: hub + 20.0 * at(cosine, sine), radius: 1.5 }
}

/// Returns a group's camp in the west, and its goal in the east.
fn camps(group: usize) -> [Vec3; 2] {
    let along = (group as f32 + 0.5) / GROUPS as f32 * SIDE as f32;
    [at(25.0, along), at(SIDE as f32 - 25.0, SIDE as f32 - along)]
}

struct Game {
    sim: Simulation,
    dice: Dice,
    blocked: Vec<bool>,
    units: Vec<AgentId>,
    carts: Vec<ObstacleId>,
    buildings: VecDeque<(usize, usize)>,
}

impl Game {
    fn new(threads: usize) -> Self {
        let mut dice = Dice::new();
        let blocked = terrain(&mut dice);
        let builder = Simulation::builder().pack_from_memory("game", [("behaviours/unit.ron", UNIT)]);
        let mut sim = builder.threads(threads).map(Map::new(SIDE, blocked.clone())).build().unwrap();
        let spawn = |index: usize| {
            let offset = at((index % GROUP % 15) as f32 - 7.0, (index % GROUP / 15) as f32 - 7.0) * 1.2;
            sim.spawn("unit", camps(index / GROUP)[0] + offset).unwrap()
        };
        let units = (0..GROUPS * GROUP).map(spawn).collect();
        let carts = (0..CARTS).map(|index| sim.add_obstacle(cart(index, 0)).unwrap()).collect();
        Self { sim, dice, blocked, units, carts, buildings: VecDeque::new() }
    }

    /// Puts up a building, or in the second half takes one down. It goes a cell at a time, which is the slow way.
    fn build(&mut self, is_built: bool) {
        let (column, row) = if is_built {
            let side = SIDE as f32;
            let corner =
                (self.dice.between(50.0, side - 54.0) as usize, self.dice.between(4.0, side - 8.0) as usize);
            self.buildings.push_back(corner);
            corner
        } else {
            self.buildings.pop_front().unwrap()
        };
        for (x, y) in (row..row + 4).flat_map(|y| (column..column + 4).map(move |x| (x, y))) {
            self.sim.set_cell(x, y, is_built || self.blocked[y * SIDE + x]).unwrap();
        }
    }

    /// Adds the times of the whole frame, of moving the carts and of any building.
    fn play_frame(&mut self, frame: usize, [frames, carts, buildings]: &mut [Vec<f64>; 3]) {
        frames.push(seconds(|| {
            if frame.is_multiple_of(FRAMES_BETWEEN_ORDERS) && frame < GROUPS * FRAMES_BETWEEN_ORDERS {
                let group = frame / FRAMES_BETWEEN_ORDERS;
                for &id in &self.units[group * GROUP..][..GROUP] {
                    self.sim.set_target(id, camps(group)[1]).unwrap();
                }
            }
            if frame % FRAMES_BETWEEN_BUILDINGS == 10 && frame < 2 * BUILDINGS * FRAMES_BETWEEN_BUILDINGS {
                buildings.push(seconds(|| self.build(frame < BUILDINGS * FRAMES_BETWEEN_BUILDINGS)));
            }
            carts.push(seconds(|| {
                for (index, &id) in self.carts.iter().enumerate() {
                    self.sim.move_obstacle(id, cart(index, frame)).unwrap();
                }
            }));
            self.sim.step();
            black_box((
                self.sim.drain_events().count(),
                self.sim.poses().collect::<Vec<_>>(),
                self.sim.hash(),
            ));
        }));
    }
}

pub fn rts() {
    let (unit, mut routes) = (flock_step(), 0);
    let mut play = |threads| {
        steadied_together(|| {
            let (mut game, mut times) = (Game::new(threads), Default::default());
            (0..FRAMES).for_each(|frame| game.play_frame(frame, &mut times));
            routes = game.sim.telemetry().routes;
            times
        })
    };
    let ([frames, carts, buildings], [shared, ..]) = (play(1), play(2));
    report_frames("RTS", (&frames, &shared), unit * (GROUPS * GROUP) as f64 / 1e4, 8.0);
    let (usual, slow) = (median(&frames), percentile(&frames, 99));
    report("RTS: 99th percentile / median frame", slow / usual, 0.0..=2.5, format!("{:.1} ms", slow * 1e3));
    report("RTS: moving 30 obstacles / F", median(&carts) / unit, 0.0..=0.1, String::new());
    report("RTS: a building of 4 by 4 cells / F", median(&buildings) / unit, 0.0..=0.2, String::new());
    report("RTS: routes planned", routes as f64, 0.0..=20_000.0, String::new());
}

/// Plays ten minutes twice, frame and frame about, and records one of the two.
pub fn recording() {
    const MINUTE: usize = 3600;
    let folder = tempfile::tempdir().unwrap();
    let path = std::env::var_os("RECORD").map_or(folder.path().join("rts.replay"), Into::into);
    let (mut games, mut times) = ([Game::new(1), Game::new(1)], [(); 2].map(|()| Default::default()));
    games[1].sim.record_to(&path).unwrap();
    let mut sizes = vec![0];
    for frame in 0..10 * MINUTE {
        [frame % 2, 1 - frame % 2]
            .into_iter()
            .for_each(|side| games[side].play_frame(frame, &mut times[side]));
        if (frame + 1).is_multiple_of(MINUTE) {
            sizes.push(std::fs::metadata(&path).unwrap().len());
        }
    }
    games[1].sim.stop_recording().unwrap();
    for (span, frames) in [("the first 30 s", FRAMES), ("ten minutes", 10 * MINUTE)] {
        let [plain, recorded] =
            times.each_ref().map(|[all, ..]| all[..frames].iter().sum::<f64>() / frames as f64);
        let detail = format!("{:.2} and {:.2} ms", recorded * 1e3, plain * 1e3);
        report(&format!("recorded RTS frame / plain, {span}"), recorded / plain, 0.0..=1.05, detail);
    }
    let largest = sizes.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap() as f64 / 1e6;
    report(
        "recording: MB in its largest minute",
        largest,
        0.0..=2.0,
        format!("{:.1} MB in all", sizes[10] as f64 / 1e6),
    );

    let mut replay = Simulation::builder().replay_file(&path).unwrap();
    // Going backwards, each seek has to start from a checkpoint.
    let steps = (1..10 * MINUTE as u64).rev().step_by(197);
    let seeks: Vec<_> = steps.map(|step| seconds(|| replay.seek(step).unwrap())).collect();
    let slowest = seeks.iter().copied().fold(0.0, f64::max);
    report(
        "recording: the slowest seek, in seconds",
        slowest,
        0.0..=1.0,
        format!("median {:.2}", median(&seeks)),
    );
    let mut replay = Simulation::builder().threads(2).replay_file(&path).unwrap();
    (0..FRAMES).for_each(|_| _ = replay.step().unwrap());
    replay.seek(10 * MINUTE as u64).unwrap();
    assert_eq!((&replay.comparison().difference, replay.simulation().hash()), (&None, games[0].sim.hash()));
}
