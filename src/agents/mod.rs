//! What an agent is: its id, body, mind, memory, tags, team and claims.

mod agent;
mod arrival;
mod claim;
mod id;
mod individual;
mod manoeuvre;
mod mind;
mod progress;
mod random;
mod rare;
mod record;
mod tags;
mod teams;
mod timer;
mod transit;
mod value;

pub use agent::Pose;
pub(crate) use agent::{Agent, Agents, AvoidanceState};
pub(crate) use arrival::{ARRIVED, Arrival};
pub(crate) use claim::{Bid, Claim, Subject};
pub use id::AgentId;
pub(crate) use individual::{Individual, Knob};
pub(crate) use manoeuvre::{LEGS, Manoeuvre, stride};
pub use mind::Target;
pub(crate) use mind::{Course, Mind, RareState};
pub(crate) use progress::{Effort, Lingering, Progress};
pub(crate) use random::Random;
pub(crate) use rare::Rare;
pub(crate) use record::{Record, Scope, Slot};
pub(crate) use tags::{BehaviourTags, Exceptions, Tag};
pub(crate) use teams::Teams;
pub(crate) use timer::Timer;
pub(crate) use transit::Transit;
pub use value::Value;
