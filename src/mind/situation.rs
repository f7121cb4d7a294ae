use std::cell::RefCell;

use glam::Vec3;

use super::desire::Focus;
use super::turn::Turn;
use crate::agents::{Agent, AgentId, Scope, Value};
use crate::motion::Vehicle;
use crate::senses::Body;

/// A neighbour or a target, as a Rust recipe senses it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Other {
    /// `None` for a target that is a point.
    pub id: Option<AgentId>,
    /// It is in metres.
    pub position: Vec3,
    /// It is in metres a second.
    pub velocity: Vec3,
    /// It is in metres. Zero for a point.
    pub radius: f32,
}

impl Other {
    fn of(body: &Body) -> Self {
        Self { id: Some(body.id), position: body.position, velocity: body.velocity, radius: body.radius }
    }
}

/// What a Rust recipe knows of the agent that it is steering.
pub struct Situation<'a, 'b> {
    /// A search changes it, and recipes are given only `&self`.
    pub(super) turn: RefCell<&'a mut Turn<'b>>,
    /// Which of the program's tables.
    pub(super) params: usize,
    pub(super) focus: Focus,
}

impl Situation<'_, '_> {
    fn agent(&self) -> Agent<'_> {
        self.turn.borrow().agent()
    }

    /// Returns the agent's id.
    pub fn id(&self) -> AgentId {
        self.agent().id()
    }

    /// Returns where it is.
    pub fn position(&self) -> Vec3 {
        self.agent().position()
    }

    /// Returns how it is moving.
    pub fn velocity(&self) -> Vec3 {
        self.agent().velocity()
    }

    /// Returns the unit vector that it faces along.
    pub fn heading(&self) -> Vec3 {
        self.agent().heading()
    }

    /// Returns its limits. `max_speed` is already scaled by `speed_scale` and the entry's `speed`.
    pub fn vehicle(&self) -> Vehicle {
        Vehicle { max_speed: self.turn.borrow().max_speed_for_entry(), ..*self.agent().vehicle() }
    }

    /// Returns seconds in a step.
    pub fn dt(&self) -> f32 {
        self.turn.borrow().world.dt as f32
    }

    /// Returns one of the recipe's params, as this entry and behaviour set it.
    pub fn param(&self, name: &str) -> Option<Value> {
        let world = self.turn.borrow().world;
        world.program.tables[self.params].value(self.params, name, world.seed, self.agent())
    }

    /// Returns a value from the agent's memory.
    pub fn memory(&self, key: &str) -> Option<Value> {
        self.turn.borrow().record().get(Scope::MEMORY, key.as_bytes()).cloned()
    }

    /// Returns the entry's target.
    pub fn target(&self) -> Option<Other> {
        match self.focus {
            Focus::Nothing => None,
            Focus::Point { position, velocity } => Some(Other { id: None, position, velocity, radius: 0.0 }),
            Focus::Agent(rank) => Some(Other::of(self.turn.borrow().world.senses.body(rank))),
        }
    }

    /// Returns the other agents within `radius`, with `tag` if one is given, in a repeatable order.
    pub fn neighbours(&self, radius: f32, tag: Option<&str>) -> Vec<Other> {
        let mut turn = self.turn.borrow_mut();
        let senses = turn.world.senses;
        let tag = turn.tag(tag.unwrap_or_default().as_bytes());
        turn.neighbours(radius, tag, usize::MAX).iter().map(|&rank| Other::of(senses.body(rank))).collect()
    }
}
