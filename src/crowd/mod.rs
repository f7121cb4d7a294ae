//! Agents: their state, what they sense, and how they move among each other.

mod agent;
mod avoidance;
mod contacts;
mod half_planes;
mod id;
mod movement;
mod progress;
mod random;
mod record;
mod senses;
mod value;

pub(crate) use agent::{Agent, Agents, Course, Dodge, Mind};
pub use agent::{Pose, Target};
pub(crate) use avoidance::{Avoided, Avoider, Throng};
pub(crate) use contacts::Contacts;
pub use id::AgentId;
pub(crate) use movement::Mover;
pub(crate) use progress::Progress;
pub(crate) use random::Random;
pub(crate) use record::{Record, Scope, Slot};
pub(crate) use senses::{Body, Flock, Radii, Senses, Tag};
pub use value::Value;
