//! Format 1. It is released, so nothing here may change.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub type Vector = [f32; 3];
pub type Point = [f32; 2];

#[derive(Deserialize)]
pub struct Save {
    pub dt: f64,
    pub seed: u64,
    pub steps: u64,
    pub cell: f32,
    pub space: Space,
    pub bounds: Option<Bounds>,
    pub map: Option<Map>,
    pub obstacles: BTreeMap<u64, Obstacle>,
    pub next_obstacle: u64,
    pub revision: u64,
    pub paths: BTreeMap<String, Path>,
    pub fields: BTreeMap<String, Field>,
    pub vars: Vec<Slot>,
    pub roles: Vec<Role>,
    pub agents: Vec<Agent>,
    pub next_agent: u64,
    pub mail: Vec<Message>,
    #[expect(dead_code, reason = "a search that was under way is asked for again")]
    pub planner: Planner,
    /// Each site's key, with a fingerprint of the packs, as an edit switches it on again.
    pub switched_off: Vec<(String, u64)>,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Space {
    #[default]
    Plane,
    Volume,
}

#[derive(Serialize, Deserialize)]
pub struct Bounds {
    pub min: Vector,
    pub max: Vector,
    pub edge: Edge,
}

#[derive(Serialize, Deserialize)]
pub enum Edge {
    Wrap,
    Solid,
}

#[derive(Deserialize)]
pub struct Map {
    pub columns: u64,
    pub blocked: Vec<bool>,
}

#[derive(Serialize, Deserialize)]
pub enum Obstacle {
    Circle { centre: Vector, radius: f32 },
    Wall { from: Vector, to: Vector },
    Polygon { points: Vec<Vector> },
}

#[derive(Serialize, Deserialize)]
pub struct Path {
    pub points: Vec<Vector>,
    pub looped: bool,
    pub radius: f32,
    pub smooth: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Field {
    pub origin: Vector,
    pub cell: f32,
    pub columns: u64,
    pub vectors: Vec<Vector>,
}

/// This is one key of a record.
#[derive(Serialize, Deserialize)]
pub struct Slot {
    /// 0 for `memory`, or else a hash of the name of the entry whose `own` it is in.
    pub scope: u32,
    pub key: SmolStr,
    pub value: Value,
}

#[derive(Serialize, Deserialize)]
pub enum Value {
    Number(f64),
    Bool(bool),
    Text(Arc<str>),
    Vector(Vector),
    Agent(u64),
    List(Vec<Item>),
}

/// Lists do not nest, so a damaged save cannot overflow the stack.
#[derive(Clone, Serialize, Deserialize)]
pub enum Item {
    Number(f64),
    Bool(bool),
    Text(Arc<str>),
    Vector(Vector),
    Agent(u64),
}

#[derive(Serialize, Deserialize)]
pub struct Role {
    pub behaviour: Arc<str>,
    /// `None` for an agent with no script.
    pub state: Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
pub struct Agent {
    /// This is its place in the save's roles.
    pub role: u32,
    /// The radius that it was kept clear of obstacles for.
    pub radius: f32,
    pub id: u64,
    pub position: Vector,
    pub velocity: Vector,
    pub heading: Vector,
    pub placed: bool,
    pub mind: Mind,
    pub progress: Progress,
    pub avoidance: AvoidanceState,
    pub previous_position: Vector,
    pub previous_heading: Vector,
    pub corrections: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Mind {
    pub entering: bool,
    pub speed_scale: f32,
    pub target: Option<Target>,
    pub facing: Option<Vector>,
    pub entered: u64,
    pub path: Option<Course>,
    pub routes: Vec<Route>,
    pub record: Vec<Slot>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Target {
    Point(Vector),
    Agent(u64),
}

#[derive(Serialize, Deserialize)]
pub enum Course {
    Named(Arc<str>),
    Own(Path),
}

#[derive(Serialize, Deserialize)]
pub struct Route {
    pub goal: Point,
    pub asked: Option<u64>,
    pub plan: Plan,
    /// The step, and the obstacles' revision.
    pub planned: (u64, u64),
}

#[derive(Serialize, Deserialize)]
pub enum Plan {
    Unknown,
    Unreachable,
    /// Each corner has the distance from it to the end.
    Found {
        corners: Vec<(Point, f32)>,
        next: u64,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub anchor: Vector,
    pub wished: f32,
    pub elapsed: f32,
    pub stalled_for: f32,
}

#[derive(Serialize, Deserialize)]
pub struct AvoidanceState {
    pub reach: f32,
    pub detour: f32,
    pub remaining: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Message {
    pub to: u64,
    pub sender: Option<u64>,
    pub name: Arc<str>,
    pub value: Option<Value>,
}

/// A cell of the lattice, and a place's number in it.
pub type PlaceKey = (i32, i32, u32);

#[derive(Serialize, Deserialize)]
pub struct Planner {
    /// These are listed by the bodies' radius.
    pub explored: Vec<(f32, Vec<PlaceKey>)>,
    pub job: Option<Job>,
    pub setbacks: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub goal: Point,
    pub radius: f32,
    pub members: Vec<(u64, Point)>,
    pub ticks: u64,
}
