//! Solid chasers go after a moving player among rocks. Weapons kill some in each frame, and as many are spawned.

use std::f32::consts::{PI, TAU};
use std::hint::black_box;

use moonsteer::{AgentId, Obstacle, Simulation, Spawn, Vec3};

use super::dice::Dice;
use super::frames::report_frames;
use crate::peers::flock_step;
use crate::report;
use crate::workloads::{at, is_wanted, median, seconds, steadied, worst};

const FRAMES: usize = 300;
const KILLS_A_SECOND: f64 = 200.0;
const WEAPONS: usize = 20;

fn towards(angle: f32) -> Vec3 {
    at(angle.cos(), angle.sin())
}

struct Game {
    sim: Simulation,
    dice: Dice,
    player: AgentId,
    /// The field has this radius, which leaves two square metres for each chaser.
    reach: f32,
    kills_owed: f64,
}

impl Game {
    fn new(script: &str, chasers: usize, threads: usize) -> Self {
        let chaser = format!(r#"(script: "{script}", vehicle: (max_speed: 2.5, radius: 0.4, solid: true))"#);
        let builder = Simulation::builder().pack_from_memory("game", [("behaviours/chaser.ron", chaser)]);
        let (mut sim, mut dice) = (builder.threads(threads).build().unwrap(), Dice::new());
        let reach = 15.0 + (chasers as f32 * 2.0 / PI).sqrt();
        for _ in 0..200 {
            let centre = at(dice.between(-reach, reach), dice.between(-reach, reach));
            sim.add_obstacle(Obstacle::Circle { centre, radius: dice.between(0.5, 2.5) }).unwrap();
        }
        let player = sim.spawn("player", at(20.0, 0.0)).unwrap();
        let mut game = Self { sim, dice, player, reach, kills_owed: 0.0 };
        for _ in 0..chasers {
            let distance = reach * game.dice.between(0.0, 1.0).sqrt();
            game.spawn(distance);
        }
        game
    }

    fn spawn(&mut self, distance: f32) {
        let place = distance * towards(self.dice.between(0.0, TAU));
        self.sim.spawn_with(&Spawn::new("chaser", place).target(self.player)).unwrap();
    }

    fn play_frame(&mut self, frame: usize) {
        let phase = frame as f32 / 300.0;
        let place = 20.0 * towards(phase);
        self.sim.set_motion(self.player, place, 4.0 * towards(phase + PI / 2.0)).unwrap();
        self.sim.step();
        self.kills_owed += KILLS_A_SECOND / 60.0;
        let mut kills = 0;
        for weapon in (0..WEAPONS).map(|turn| ((turn + frame * 7) % WEAPONS) as f32) {
            let aim = place + (3.0 + 2.0 * weapon) * towards(frame as f32 / 20.0 + weapon * 2.4);
            let hit: Vec<_> = self.sim.agents_near(aim, 3.0).map(|agent| agent.id()).collect();
            if let Some(&victim) = hit.first().filter(|&&id| id != self.player && self.kills_owed >= 1.0) {
                self.sim.despawn(victim).unwrap();
                (self.kills_owed, kills) = (self.kills_owed - 1.0, kills + 1);
            }
        }
        (0..kills).for_each(|_| self.spawn(self.reach));
        black_box((self.sim.drain_events().count(), self.sim.poses().collect::<Vec<_>>()));
    }
}

fn frames(script: &str, chasers: usize, threads: usize) -> Vec<f64> {
    steadied(|| {
        let mut game = Game::new(script, chasers, threads);
        (0..FRAMES).map(|frame| seconds(|| game.play_frame(frame))).collect()
    })
}

pub fn survivors() {
    let unit = flock_step();
    let games = [("seek", 20_000, 1.5), ("go_to", 5000, 4.0)];
    for (script, chasers, target) in games.into_iter().filter(|game| is_wanted(game.0)) {
        let (name, alone) = (format!("survivors, {chasers} with {script}"), frames(script, chasers, 1));
        report_frames(&name, (&alone, &frames(script, chasers, 2)), unit * chasers as f64 / 1e4, target);
        let (usual, slow) = (median(&alone), worst(&alone));
        report(&format!("{name}: worst / median"), slow / usual, 0.0..=2.5, format!("{:.1} ms", slow * 1e3));
    }
}
