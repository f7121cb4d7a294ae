use serde::{Deserialize, Serialize};

/// Names an agent. Ids count up from 0 in spawn order, and only going back to an earlier state gives
/// one out again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AgentId(pub(crate) u64);

impl AgentId {
    /// Returns the number that scripts see as `id`.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Returns the id with that number, for a game's own saves and network messages.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl std::fmt::Display for AgentId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}
