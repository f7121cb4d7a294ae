//! Format 2. Nothing here may change.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub use super::v1::{Bounds, Course, Edge, Field, Item, Obstacle, Path, Role, Space, Target, Vector};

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
    pub switched_off: Option<SwitchedOff>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Terrain {
    pub space: Space,
    pub bounds: Option<Bounds>,
    pub map: Option<Map>,
    pub ground: Option<Ground>,
    pub obstacles: BTreeMap<u64, Obstacle>,
    pub options: BTreeMap<u64, ObstacleOptions>,
    pub regions: BTreeMap<u64, Region>,
    pub links: BTreeMap<u64, Link>,
    pub next_obstacle: u64,
    pub next_region: u64,
    pub next_link: u64,
    pub revision: u64,
    pub paths: BTreeMap<String, Path>,
    pub fields: BTreeMap<String, Field>,
}

/// This is a level, baked.
#[derive(Serialize, Deserialize)]
pub struct Ground {
    pub vertices: Vec<Vector>,
    pub triangles: Vec<[u32; 3]>,
    pub climb: f32,
    pub headroom: f32,
    pub is_seamless: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ObstacleOptions {
    pub lets_through: Vec<Arc<str>>,
    pub heights: Option<[f32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct Region {
    pub name: Arc<str>,
    pub points: Vec<Vector>,
    pub cost: f32,
    pub speed: f32,
    pub heights: Option<[f32; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct Link {
    pub name: Arc<str>,
    pub ends: [Vector; 2],
    pub both_ways: bool,
    pub seconds: f32,
    pub only: Vec<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
pub struct Map {
    pub columns: u64,
    pub cells: u64,
    /// A bit for each cell, the first being the lowest.
    pub blocked: Vec<u8>,
}

impl Map {
    pub fn new(columns: u64, blocked: &[bool]) -> Self {
        let byte =
            |cells: &[bool]| cells.iter().rfold(0, |byte, &is_blocked| byte << 1 | u8::from(is_blocked));
        Self { columns, cells: blocked.len() as u64, blocked: blocked.chunks(8).map(byte).collect() }
    }

    pub fn cells(&self) -> Vec<bool> {
        let bits = self.blocked.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
        bits.take(self.cells as usize).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct SwitchedOff {
    /// This is a hash of the packs, as an edit switches everything on again.
    pub fingerprint: u64,
    /// Each site is given by its key.
    pub sites: Vec<String>,
}

/// This is one key of a record.
#[derive(Serialize, Deserialize)]
pub struct Slot {
    /// 0 for `memory`, or else a hash of the name of the entry whose `own` it is in.
    pub scope: u32,
    pub key: SmolStr,
    pub value: Value,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Value {
    One(Item),
    /// A list or a record, written out flat so that a damaged save cannot overflow the stack.
    Many(Vec<Part>),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Part {
    Item(Item),
    /// This many values follow.
    List(u64),
    /// This many keys follow, each with its value after it.
    Record(u64),
    Key(String),
}

#[derive(Serialize, Deserialize)]
pub struct Message {
    pub to: u64,
    pub sender: Option<u64>,
    pub name: Arc<str>,
    pub value: Option<Value>,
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
    pub avoidance: AvoidanceState,
    pub previous_position: Vector,
    pub previous_heading: Vector,
    /// Now and before the last step, unless both are +z.
    pub up: Option<Box<[Vector; 2]>>,
    pub corrections: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub anchor: Vector,
    pub wished: f32,
    pub elapsed: f32,
    pub stalled_for: f32,
    pub stall_anchor: Vector,
    pub owed: Vector,
    pub sought: f32,
    pub lingered: f32,
    pub post: Option<Vector>,
}

#[derive(Serialize, Deserialize)]
pub struct AvoidanceState {
    pub reach: f32,
    pub detour: f32,
    pub remaining: f32,
    pub wants_way_round: bool,
    pub is_in_queue: bool,
    pub gear: Gear,
    /// These are its legs, the share of the first that is done, and its order.
    pub manoeuvre: (u64, f32, u32),
}

#[derive(Serialize, Deserialize)]
pub enum Gear {
    Ahead,
    Swinging,
    Backing,
}

#[derive(Serialize, Deserialize)]
pub struct Individual {
    pub team: Option<Arc<str>>,
    pub label: Option<Arc<str>>,
    pub settings: Vec<(Arc<str>, Value)>,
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
    pub record: Vec<Slot>,
    pub rare: Option<Box<RareState>>,
}

#[derive(Serialize, Deserialize)]
pub struct Timer {
    pub role: u32,
    pub since: u64,
    /// It is in steps.
    pub drawn: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct RareState {
    pub cooldowns: Vec<Timer>,
    pub claims: Vec<Claim>,
    pub bids: Vec<Bid>,
    pub awaited: Option<u32>,
    pub tags: Vec<(Arc<str>, bool)>,
    pub spacing: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub role: u32,
    pub subject: Subject,
    pub name: Arc<str>,
    pub places: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Subject {
    Agent(u64),
    Text(Arc<str>),
}

#[derive(Serialize, Deserialize)]
pub struct Bid {
    pub role: u32,
    pub claims: Vec<Claim>,
    pub since: u64,
    pub renewed: u64,
    pub depth: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Transit {
    pub link: Arc<str>,
    pub to: Vector,
    pub steps_left: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Route {
    pub goal: Vector,
    pub aim: Aim,
    pub asked: Option<u64>,
    pub plan: Plan,
    pub planned: u64,
    pub is_stale: bool,
    pub sighting: Option<Sighting>,
    /// These are each one's position and radius.
    pub bystanders: Vec<(Vector, f32)>,
}

#[derive(Serialize, Deserialize)]
pub struct Sighting {
    pub from: Vector,
    pub goal: Vector,
    pub is_direct: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Aim {
    Arrive,
    Approach,
    Measure,
}

#[derive(Serialize, Deserialize)]
pub enum Plan {
    Unknown,
    Unreachable,
    Found { corners: Vec<Corner>, next: u64, falls_short: bool },
}

#[derive(Serialize, Deserialize)]
pub struct Corner {
    pub point: Vector,
    pub left: f32,
    pub link: Option<u64>,
}
