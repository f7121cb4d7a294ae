//! Places that agents hold, and their bids for states that need one.

use std::sync::Arc;

use super::AgentId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Agent(AgentId),
    Text(Arc<str>),
}

/// What a state's `claim` returned.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Claim {
    /// This is the state that makes the claim.
    pub role: u32,
    pub subject: Subject,
    pub name: Arc<str>,
    pub places: u32,
}

impl Claim {
    /// Equal for claims that compete.
    pub fn prize(&self) -> (&Subject, &str) {
        (&self.subject, &self.name)
    }
}

/// Returns each state's run of claims, in which the one that it wants most is first.
pub(crate) fn claims_by_state(claims: &[Claim]) -> impl Iterator<Item = &[Claim]> {
    claims.chunk_by(|a, b| a.role == b.role)
}

/// An agent's standing request to enter a state.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bid {
    pub role: u32,
    /// Each claimed state that it would then be in has a run of these, and needs one of them. A bid with none is a second
    /// choice, to be taken in the same step if the bids before it fail.
    pub claims: Vec<Claim>,
    /// The step on which it first asked, and that on which it last did.
    pub since: u64,
    pub renewed: u64,
    /// It lapses when the agent leaves its state at this depth.
    pub depth: u32,
}
