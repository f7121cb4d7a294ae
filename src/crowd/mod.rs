//! Agents: their state, what they sense, and how they move among each other.

mod agent;
mod avoidance;
mod contacts;
mod half_planes;
mod movement;
mod progress;
mod random;
mod record;
mod senses;
mod value;

pub(crate) use agent::{Agent, Agents, Course, Mind};
pub use agent::{AgentId, Pose, Target};
pub(crate) use avoidance::{Avoided, Avoider, Dodge, Throng};
pub(crate) use contacts::Contacts;
pub(crate) use movement::Mover;
pub(crate) use progress::Progress;
pub(crate) use random::Random;
pub(crate) use record::{Record, Scope};
pub(crate) use senses::{Body, Flock, Radii, Senses, Tag};
pub use value::Value;
