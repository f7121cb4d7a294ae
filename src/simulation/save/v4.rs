//! Format 4, which is the one written. Once it is released, nothing here may change.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use super::v2::{
    Aim, AvoidanceState, Bid, Bounds, Claim, Corner, Course, Edge, Field, Gear, Individual, Item, Message,
    Obstacle, Part, Path, Plan, Progress, Region, Role, Route, Sighting, Slot, Space, Subject, SwitchedOff,
    Target, Timer, Value, Vector,
};
pub use super::v3::Arrival;

#[derive(Serialize, Deserialize)]
pub struct Save {
    pub dt: f64,
    pub seed: u64,
    pub steps: u64,
    pub cell: f32,
    pub terrain: Terrain,
    pub vars: Vec<Slot>,
    pub teams: Vec<(Arc<str>, Vec<Slot>)>,
    /// What the agents' `role` numbers stand for.
    pub roles: Vec<Role>,
    pub agents: Vec<Agent>,
    pub next_agent: u64,
    pub mail: Vec<Message>,
    /// This counts the events of each name that scripts emitted in the last step.
    pub emitted: Vec<(Arc<str>, u32)>,
    pub switched_off: Option<SwitchedOff>,
    pub planning: Planning,
    /// Each has its id, the step of its last move, and where it blocked a route.
    pub moved_obstacles: Vec<(u64, u64, Option<Vector>)>,
    pub origin: Origin,
}

/// This says what made a save. It is no part of the state, and a save of an older format has none.
#[derive(Default, Serialize, Deserialize)]
pub struct Origin {
    pub release: Option<String>,
    /// This is the hash of the packs.
    pub packs: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Terrain {
    pub space: Space,
    pub bounds: Option<Bounds>,
    pub map: Option<Map>,
    /// Each piece of level is as a `.ground` file has it.
    pub ground: Option<BTreeMap<u64, Vec<u8>>>,
    pub obstacles: BTreeMap<u64, Obstacle>,
    pub options: BTreeMap<u64, ObstacleOptions>,
    pub regions: BTreeMap<u64, Region>,
    pub links: BTreeMap<u64, Link>,
    pub next_obstacle: u64,
    pub next_region: u64,
    pub next_link: u64,
    pub paths: BTreeMap<String, Path>,
    pub fields: BTreeMap<String, Field>,
}

#[derive(Serialize, Deserialize)]
pub struct Link {
    pub name: Arc<str>,
    pub ends: [Vector; 2],
    pub both_ways: bool,
    pub seconds: f32,
    pub only: Vec<Arc<str>>,
    pub places: Option<u32>,
    pub manual: bool,
    pub arc: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Map {
    pub origin: [f32; 2],
    pub cell: f32,
    pub cells: super::v2::Map,
}

#[derive(Serialize, Deserialize)]
pub struct Agent {
    pub role: u32,
    /// The radius that it was kept clear of obstacles for.
    pub radius: f32,
    pub id: u64,
    pub position: Vector,
    pub velocity: Vector,
    pub slide: Option<Vector>,
    pub transit: Option<Box<Transit>>,
    pub heading: Vector,
    pub placed: bool,
    pub is_offspring: bool,
    pub mind: Mind,
    pub individual: Option<Box<Individual>>,
    pub last_thought: u64,
    pub progress: Progress,
    pub windows_to_reminder: u8,
    pub avoidance: AvoidanceState,
    pub previous_position: Vector,
    pub previous_heading: Vector,
    /// Now and before the last step, unless both are +z.
    pub up: Option<Box<[Vector; 2]>>,
    pub corrections: u64,
    pub desired_velocity: Vector,
    pub remainder: Option<Vector>,
    pub game_speed: Option<f32>,
    pub arrival: Option<Arrival>,
    pub user_data: u64,
    pub pace: Pace,
    pub is_groundless: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Pace {
    Near,
    /// It has no stride if that has been cut short.
    Far(Option<Box<Stride>>),
    Drowsy,
    Asleep,
}

#[derive(Serialize, Deserialize)]
pub struct Stride {
    pub end: Vector,
    pub heading: Vector,
    pub until: u64,
    pub period: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Mind {
    /// The outermost comes first.
    pub stays: Vec<Timer>,
    pub speed_scale: f32,
    pub target: Option<Target>,
    pub order: u32,
    pub facing: Option<Vector>,
    pub path: Option<Course>,
    pub routes: Vec<Route>,
    pub reads_field: bool,
    pub has_just_arrived: bool,
    pub journeys: Vec<Journey>,
    pub record: Vec<Slot>,
    pub rare: Option<Box<RareState>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct RareState {
    pub cooldowns: Vec<Timer>,
    /// Each has its role, the steps that it had lasted, and any that a function gave it.
    pub bookmarks: Vec<(u32, u64, Option<u32>)>,
    pub claims: Vec<Claim>,
    pub bids: Vec<Bid>,
    pub awaited: Option<u32>,
    pub tags: Vec<(Arc<str>, bool)>,
    pub spacing: f32,
    pub forced_state: Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
pub struct Transit {
    pub link: Arc<str>,
    pub to: Vector,
    pub steps_left: u32,
    pub steps: u32,
    pub place_on: Option<u64>,
    pub arc: f32,
    pub is_manual: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Journey {
    /// It is as a slot's is.
    pub scope: u32,
    pub stop: Option<Stop>,
    /// These are the metres that were left, and the step on which it began.
    pub wait: Option<(f32, u64)>,
    pub headway: Option<Headway>,
}

#[derive(Serialize, Deserialize)]
pub struct Stop {
    pub goal: Vector,
    pub distance: f32,
    pub leash: Option<f32>,
    pub reported_for: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Headway {
    pub goal: Vector,
    pub nearest: f32,
    pub farthest: f32,
    pub travelled: f32,
    pub reviewed: u64,
    pub circles_until: u64,
}

#[derive(Serialize, Deserialize)]
pub struct ObstacleOptions {
    pub lets_through: Vec<Arc<str>>,
    pub heights: Option<[f32; 2]>,
    pub motion: Option<Vector>,
    pub blocks: Blocks,
}

#[derive(Serialize, Deserialize)]
pub enum Blocks {
    Both,
    Walking,
    Sight,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Planning {
    /// It comes with the ticks that it has had.
    pub paused: Option<(Errand, u64)>,
    pub setbacks: u32,
    pub dead_ends: Vec<DeadEnd>,
    pub is_prepared: bool,
    pub blocks: Vec<(u32, i64, i64)>,
    pub alterations: Vec<Alteration>,
}

#[derive(Serialize, Deserialize)]
pub struct Profile {
    pub radius: f64,
    pub speed: f64,
    pub tags: Vec<Arc<str>>,
    pub costs: Vec<(Arc<str>, f32)>,
    pub own_tags: Vec<(Arc<str>, bool)>,
    pub escapes: Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
pub struct Errand {
    pub profile: Profile,
    pub goal: Vector,
    /// Each has its agent's id and its start.
    pub travellers: Vec<(u64, Vector, Aim)>,
}

#[derive(Serialize, Deserialize)]
pub struct DeadEnd {
    pub profile: Profile,
    pub origin: [f64; 3],
    pub is_backwards: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Alteration {
    pub corners: [[f64; 2]; 2],
    pub closes: bool,
    pub opens: bool,
    pub changes_mesh: bool,
}
