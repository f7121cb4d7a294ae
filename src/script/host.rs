//! Recipes and functions that the game writes in Rust.

use glam::Vec3;

use super::definitions::Param;
use super::program::ParamTable;
use super::session::Session;
use super::views::Aim;
use crate::crowd::{AgentId, Scope, Value};
use crate::motion::Vehicle;
use crate::space::Hits;

type DesireFunction = dyn Fn(&Situation) -> Option<Desire> + Send + Sync;
type HostFunction = dyn Fn(&[Value]) -> Result<Option<Value>, String> + Send + Sync;

pub(crate) struct HostRecipe {
    pub name: String,
    pub params: Vec<Param>,
    pub desire: Box<DesireFunction>,
}

#[derive(Default)]
pub(crate) struct Host {
    pub(super) recipes: Vec<HostRecipe>,
    pub(super) functions: Vec<(String, Box<HostFunction>)>,
}

impl Host {
    pub fn add_recipe(&mut self, name: &str, params: &[(&str, Value)], desire: Box<DesireFunction>) {
        let params = params.iter().map(|(name, default)| Param::new(name, default.clone())).collect();
        self.recipes.push(HostRecipe { name: name.into(), params, desire });
    }

    pub fn add_function(&mut self, name: &str, function: Box<HostFunction>) {
        self.functions.push((name.into(), function));
    }
}

/// What a Rust recipe asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Desire {
    /// The velocity that it would like. Zero asks to stop.
    pub velocity: Vec3,
    /// Multiplies the entry's weight. Zero abstains.
    pub urgency: f32,
}

impl Desire {
    /// A desire with urgency 1.
    pub fn new(velocity: Vec3) -> Self {
        Self { velocity, urgency: 1.0 }
    }

    /// The same desire with another urgency.
    pub fn urgency(self, urgency: f32) -> Self {
        Self { urgency, ..self }
    }
}

/// A neighbour or a target, as a Rust recipe senses it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Other {
    /// `None` for a target that is a point.
    pub id: Option<AgentId>,
    /// Metres.
    pub position: Vec3,
    /// Metres a second.
    pub velocity: Vec3,
    /// Metres. Zero for a point.
    pub radius: f32,
}

/// What a Rust recipe knows of the agent that it is steering.
pub struct Situation<'a, 'b> {
    pub(super) session: &'a Session<'b>,
    pub(super) params: &'a ParamTable,
    pub(super) aim: Aim,
}

impl Situation<'_, '_> {
    /// The agent's id.
    pub fn id(&self) -> AgentId {
        self.session.agent().id
    }

    /// Where it is.
    pub fn position(&self) -> Vec3 {
        self.session.agent().position
    }

    /// How it is moving.
    pub fn velocity(&self) -> Vec3 {
        self.session.agent().velocity
    }

    /// The unit vector that it faces along.
    pub fn heading(&self) -> Vec3 {
        self.session.agent().heading
    }

    /// Its limits. `max_speed` is already scaled by `speed_scale` and the entry's `speed`.
    pub fn vehicle(&self) -> Vehicle {
        Vehicle { max_speed: self.session.max_speed(), ..self.session.agent().vehicle }
    }

    /// Seconds in a step.
    pub fn dt(&self) -> f32 {
        self.session.world.dt as f32
    }

    /// One of the recipe's params, as this entry and behaviour set it.
    pub fn param(&self, name: &str) -> Option<Value> {
        let varied =
            self.params.varied(self.session.world.seed, self.id()).find(|(varied, _)| *varied == name);
        let shared =
            || self.params.params.iter().find(|param| param.name == name).map(|param| param.value.clone());
        varied.map(|(_, number)| number.into()).or_else(shared)
    }

    /// A value from the agent's memory.
    pub fn memory(&self, key: &str) -> Option<Value> {
        self.session.mind(|mind| mind.record.get(Scope::MEMORY, key.as_bytes()).cloned())
    }

    /// The entry's target.
    pub fn target(&self) -> Option<Other> {
        match self.aim {
            Aim::Nothing => None,
            Aim::Point { position, velocity } => Some(Other { id: None, position, velocity, radius: 0.0 }),
            Aim::Agent(rank) => Some(self.other(rank)),
        }
    }

    /// The other agents within `radius`, with `tag` if one is given, in a repeatable order.
    pub fn neighbours(&self, radius: f32, tag: Option<&str>) -> Vec<Other> {
        let tag = self.session.filter(tag.unwrap_or_default().as_bytes());
        let others = |hits: &Hits| hits.ranks().iter().map(|&rank| self.other(rank)).collect();
        others(&self.session.search(radius, tag).hits)
    }

    fn other(&self, rank: u32) -> Other {
        let body = self.session.world.senses.body(rank);
        Other { id: Some(body.id), position: body.position, velocity: body.velocity, radius: body.radius }
    }
}
