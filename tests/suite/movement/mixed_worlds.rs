//! Random worlds that mix every kind of ground with every kind of mover. `WORLDS=0..2000` tries other seeds.

use std::collections::BTreeMap;

use fastrand::Rng;
use moonsteer::{AgentId, Event, Level, Link, Obstacle, ObstacleOptions, Path, Region, Simulation, Vec3};

use crate::support::*;

const HALF_WIDTH: f32 = 20.0;
const DECK_HEIGHT: f32 = 3.0;
/// Goals move, and bodies are spawned and knocked about, until this second.
const LAST_DISTURBANCE: f64 = 8.0;
/// By this second every order must have ended. The slowest mover can cross the world four times in it.
const DEADLINE: f64 = 120.0;

/// A route may touch a corner, so only a body that is this many metres inside lava has entered it.
const LAVA_GRAZE: f32 = 0.3;

const BEHAVIOURS: [(&str, &str); 5] = [
    (
        "behaviours/van.ron",
        r#"(extends: "car", vehicle: (max_speed: 6, turning_radius: 2.5, radius: 0.7), costs: { "lava": inf })"#,
    ),
    ("behaviours/ogre.ron", r#"(extends: "soldier", vehicle: (radius: 0.6, mass: 4, max_force: 24))"#),
    ("behaviours/ghost.ron", r#"(extends: "walker", vehicle: (solid: false), costs: { "lava": inf })"#),
    (
        "behaviours/keyholder.ron",
        r#"(extends: "walker", tags: ["key"], vehicle: (radius: 0.5), costs: { "lava": inf })"#,
    ),
    (
        "behaviours/patrol.ron",
        r#"(script: "follow_path", vehicle: (max_speed: 2.5, radius: 0.3, solid: true))"#,
    ),
];

struct World {
    sim: Simulation,
    random: Rng,
    has_deck: bool,
    walls: Vec<[Vec3; 2]>,
    pools: Vec<[Vec3; 2]>,
    /// These agents have an order that has not ended.
    waiting: BTreeMap<AgentId, &'static str>,
    /// These begin on dry ground and nothing shoves them, so they enter lava only by choice.
    ghosts: Vec<AgentId>,
}

/// A ground floor, with a deck and perhaps a ramp up to it.
fn two_floors(has_ramp: bool) -> Level {
    let floor = |min, max, z| rectangle(min, max).into_iter().map(move |corner| corner.with_z(z));
    let ground = floor((-HALF_WIDTH, -HALF_WIDTH), (HALF_WIDTH, HALF_WIDTH), 0.0);
    let ramp =
        floor((-4.0, 10.0), (4.0, 14.0), 0.0).map(|it| it.with_z(if it.x > 0.0 { DECK_HEIGHT } else { 0.0 }));
    let vertices: Vec<_> = ground.chain(floor((4.0, 2.0), (18.0, 16.0), DECK_HEIGHT)).chain(ramp).collect();
    let quads = 0..if has_ramp { 3 } else { 2 };
    let triangles = quads.flat_map(|quad| [[0, 1, 2], [0, 2, 3]].map(|it| it.map(|at| 4 * quad + at)));
    Level::new(vertices, triangles.collect::<Vec<_>>())
}

impl World {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (mut sim, has_deck) =
            (pack(&BEHAVIOURS).dt(1.0 / 30.0).seed(seed).build().unwrap(), random.bool());
        sim.set_level(has_deck.then(|| two_floors(random.bool()))).unwrap();
        let (walls, pools, waiting, ghosts) = Default::default();
        let mut world = Self { sim, random, has_deck, walls, pools, waiting, ghosts };
        world.add_ground();
        (0..world.random.u8(4..14)).for_each(|_| world.add_mover());
        world
    }

    fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.random.f32()
    }

    fn place(&mut self) -> Vec3 {
        if self.has_deck && self.random.u8(..3) == 0 {
            return at(self.between(5.5, 16.5), self.between(3.5, 14.5)).with_z(DECK_HEIGHT);
        }
        at(self.between(-18.0, 18.0), self.between(-18.0, 18.0))
    }

    fn add_ground(&mut self) {
        for _ in 0..self.random.u8(..7) {
            let from = self.place().with_z(0.0);
            let to = from + at(self.between(-14.0, 14.0), self.between(-14.0, 14.0));
            if self.random.u8(..4) == 0 {
                let gate = ObstacleOptions::default().lets_through(["key"]);
                self.sim.add_obstacle_with(Obstacle::Wall { from, to }, gate).unwrap();
            } else {
                wall(&mut self.sim, from, to);
                self.walls.push([from, to]);
            }
        }
        for _ in 0..self.random.u8(..4) {
            let min = self.place().with_z(0.0);
            let max = min + at(self.between(2.0, 9.0), self.between(2.0, 9.0));
            let outline = rectangle((min.x, min.y), (max.x, max.y));
            self.pools.push([min, max]);
            self.sim.add_region(Region::new("lava", outline)).unwrap();
        }
        for _ in 0..self.random.u8(..4) {
            let link = Link::new("link", self.place(), self.place()).seconds(self.between(0.0, 3.0));
            let link = match self.random.u8(..5) {
                0 => link.places(self.random.u32(1..3)),
                1 => link.manual(true),
                2 => link.arc(2.0),
                _ => link,
            };
            self.sim.add_link(link.both_ways(self.random.bool())).unwrap();
        }
    }

    fn add_mover(&mut self) {
        let kinds = ["walker", "walker", "keyholder", "ghost", "car", "van", "patrol", "sergeant", "player"];
        let (kind, place) = (self.random.choice(kinds).unwrap(), self.place());
        let id = self.sim.spawn(kind, place).unwrap();
        match kind {
            "player" => return,
            "patrol" | "van" if kind == "patrol" || self.random.bool() => {
                let (name, points) = (format!("{id:?}"), vec![self.place(), self.place(), self.place()]);
                self.sim.add_path(&name, Path::new(points)).unwrap();
                self.sim.set_path(id, Some(&name)).unwrap();
                self.waiting.insert(id, "patrol");
                return;
            }
            "ghost" if self.depth_in_lava(position(&self.sim, id)) < -1.0 => self.ghosts.push(id),
            "sergeant" => {
                for number in 0..self.random.u8(2..6) {
                    let kind = if self.random.u8(..4) == 0 { "ogre" } else { "soldier" };
                    let soldier = self.sim.spawn(kind, place + at(-0.7, f32::from(number) * 0.2)).unwrap();
                    self.sim.set_target(soldier, id).unwrap();
                }
            }
            _ => {}
        }
        self.give_order(id, kind);
    }

    fn give_order(&mut self, id: AgentId, kind: &'static str) {
        let goal = self.place();
        // A quarry is always older than its hunter, so that no chase goes round in a ring.
        let present = self.sim.agent(id).unwrap().target();
        let is_new_quarry = |&other: &AgentId| other < id && present != Some(other.into());
        let older: Vec<_> = self.sim.agents().map(|agent| agent.id()).filter(is_new_quarry).collect();
        match self.random.choice(older).filter(|_| self.random.u8(..5) == 0) {
            Some(quarry) => self.sim.set_target(id, quarry).unwrap(),
            None => self.sim.set_target(id, goal).unwrap(),
        }
        self.waiting.insert(id, kind);
    }

    fn disturb(&mut self) {
        let Some((&id, &kind)) = self.random.choice(&self.waiting) else { return };
        match self.random.u8(..3) {
            0 if kind != "patrol" => self.give_order(id, kind),
            1 if kind != "ghost" => {
                let impulse = at(self.between(-15.0, 15.0), self.between(-15.0, 15.0));
                self.sim.push(id, impulse).unwrap();
            }
            _ => self.add_mover(),
        }
    }

    fn depth_in_lava(&self, point: Vec3) -> f32 {
        let depth = |&[min, max]: &[Vec3; 2]| (point - min).min(max - point).truncate().min_element();
        self.pools.iter().map(depth).fold(f32::MIN, f32::max)
    }

    /// Returns the first broken rule.
    fn step(&mut self) -> Result<(), String> {
        let riders: Vec<_> = self.sim.agents().filter(|it| it.link().is_some()).map(|it| it.id()).collect();
        if let Some(rider) = self.random.choice(riders).filter(|_| self.random.u8(..45) == 0) {
            self.sim.finish_link(rider).unwrap();
        }
        let on_foot = self.sim.agents().filter(|agent| agent.link().is_none());
        let before: BTreeMap<_, _> = on_foot.map(|agent| (agent.id(), agent.position())).collect();
        let mut rode = Vec::new();
        for event in step(&mut self.sim) {
            match event {
                Event::Stalled { agent } | Event::Unreachable { agent, .. } => {
                    _ = self.waiting.remove(&agent)
                }
                Event::Emitted { agent, ref name, .. } if &**name == "arrived" => {
                    _ = self.waiting.remove(&agent)
                }
                Event::LinkEntered { agent, .. } => rode.push(agent),
                _ if !faults(std::slice::from_ref(&event)).is_empty() => return Err(format!("{event:?}")),
                _ => {}
            }
        }
        for (id, from) in before.into_iter().filter(|(id, _)| !rode.contains(id)) {
            let to = position(&self.sim, id);
            if self.walls.iter().any(|&wall| is_crossing([from, to], wall)) {
                return Err(format!("{id:?} went through a wall, from {from} to {to}"));
            }
            if self.ghosts.contains(&id) && self.depth_in_lava(to) > LAVA_GRAZE {
                return Err(format!("{id:?} walked into lava at {to}"));
            }
        }
        Ok(())
    }

    /// Follows the first agent that is still waiting for a while longer, to show what it does.
    fn describe_unended_order(&mut self) -> String {
        let (&id, &kind) = self.waiting.first_key_value().unwrap();
        let mut trail = String::new();
        for _ in 0..24 {
            run(&mut self.sim, 0.5);
            trail += &format!("{:.1} ", position(&self.sim, id));
        }
        let near = self.sim.agents().filter(|it| it.position().distance(position(&self.sim, id)) < 2.0);
        let near: Vec<_> = near.map(|it| (it.behaviour(), it.position(), it.order())).collect();
        format!(
            "the order of {kind} {id:?} never ends: {:?}\n{trail}\n{near:.1?}",
            self.sim.agent(id).unwrap().order()
        )
    }

    fn play(&mut self) -> Result<(), String> {
        while self.sim.time() < LAST_DISTURBANCE || !self.waiting.is_empty() {
            if self.sim.time() > DEADLINE {
                return Err(self.describe_unended_order());
            }
            if self.sim.time() < LAST_DISTURBANCE && self.random.u8(..30) == 0 {
                self.disturb();
            }
            self.step()?;
        }
        Ok(())
    }
}

fn is_crossing(one: [Vec3; 2], other: [Vec3; 2]) -> bool {
    let parts = |[from, to]: [Vec3; 2], points: [Vec3; 2]| {
        points.iter().map(|&point| (to - from).cross(point - from).z).product::<f32>() < 0.0
    };
    parts(one, other) && parts(other, one)
}

fn assert_no_rule_is_broken(seeds: impl IntoIterator<Item = u64>) {
    let play = |seed| World::new(seed).play().err().map(|broken| format!("seed {seed}: {broken}"));
    let broken: Vec<_> = seeds.into_iter().filter_map(play).collect();
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn every_order_ends_and_nothing_enters_a_wall_or_chooses_lava() {
    let seeds = std::env::var("WORLDS").unwrap_or("0..12".into());
    let (first, end) = seeds.split_once("..").unwrap();
    assert_no_rule_is_broken(first.parse().unwrap()..end.parse().unwrap());
}

#[test]
fn one_that_makes_way_for_a_stalled_body_still_ends_its_order() {
    assert_no_rule_is_broken([144, 430, 1344]);
}

#[test]
fn a_patrol_passes_a_part_of_its_path_that_is_off_the_floor() {
    assert_no_rule_is_broken([1184, 1438]);
}
