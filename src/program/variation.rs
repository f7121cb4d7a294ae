use crate::agents::{AgentId, Random};

/// A seeded difference between agents of one behaviour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variation {
    /// From its key, so that an agent keeps its place in the range across reloads.
    label: u64,
    spread: f32,
}

impl Variation {
    pub fn new(key: &str, spread: f32) -> Self {
        Self { label: xxhash_rust::xxh3::xxh3_64(key.as_bytes()), spread }
    }

    pub fn factor(&self, seed: Random, id: AgentId) -> f64 {
        1.0 + f64::from(self.spread) * seed.branch(id.0).branch(self.label).signed()
    }
}
