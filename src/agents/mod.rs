//! What an agent is: its id, body, mind, memory, tags, team and claims.

mod arrival;
mod avoidance_state;
mod claim;
mod crowd_thresholds;
mod id;
mod individual;
mod journey;
mod manoeuvre;
mod mind;
mod pace;
mod pose;
mod progress;
mod random;
mod rare;
mod record;
mod spots;
mod tables;
mod tags;
mod teams;
mod timer;
mod transit;
mod value;

pub(crate) use arrival::{ARRIVED, Arrival};
pub(crate) use avoidance_state::{AvoidanceState, CrowdState};
pub(crate) use claim::{Bid, Claim, Subject, claims_by_state};
pub(crate) use crowd_thresholds::CROWD;
pub use id::AgentId;
pub(crate) use individual::{Individual, Knob};
pub(crate) use journey::{Headway, Journey, Stop, Wait};
pub(crate) use manoeuvre::{LEGS, Manoeuvre, stride};
pub use mind::Target;
pub(crate) use mind::{Course, Mind, RareState};
pub(crate) use pace::{Pace, Stride, Tier};
pub use pose::Pose;
pub(crate) use progress::{Effort, Lingering, Progress};
pub(crate) use random::Random;
pub(crate) use rare::Rare;
pub(crate) use record::{Record, Scope, Slot};
pub(crate) use spots::{SPOT_SQUARE, Spots};
pub(crate) use tables::{
    Agent, AgentMut, Agents, BodyBatch, BodyMut, BodyRow, Details, Motion, PreviousPose, RareMotion, Steady,
};
pub(crate) use tags::{BehaviourTags, Exceptions, Tag, TagIdentity};
pub(crate) use teams::Teams;
pub(crate) use timer::{Bookmark, Timer};
pub(crate) use transit::Transit;
pub use value::Value;
