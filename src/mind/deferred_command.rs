//! What a script does to the world, and not to its own mind. It happens at the end of the step.

use std::sync::Arc;

use glam::Vec3;
use smol_str::SmolStr;

use super::power::Power;
use crate::agents::{AgentId, Target, Value};

#[derive(Debug)]
pub(crate) struct DeferredCommand {
    pub agent: AgentId,
    pub site: usize,
    pub act: Act,
}

#[derive(Debug)]
pub(crate) enum Act {
    /// A script may ask for very many, so they are kept small.
    Spawn {
        behaviour: u32,
        position: Vec3,
        options: Option<Box<SpawnOptions>>,
    },
    Despawn,
    Become(u32),
    Push(Vec3),
}

impl Act {
    pub fn power(&self) -> Power {
        match self {
            Self::Spawn { .. } => Power::Spawn,
            Self::Despawn => Power::Despawn,
            Self::Become(_) => Power::Become,
            Self::Push(_) => Power::Push,
        }
    }
}

/// What a spawned agent starts with.
#[derive(Debug, Default)]
pub(crate) struct SpawnOptions {
    pub velocity: Vec3,
    pub heading: Option<Vec3>,
    pub target: Option<Target>,
    pub memory: Option<Arc<[(String, Value)]>>,
    pub team: Option<Arc<str>>,
}

/// This is an assignment to `me.team`.
#[derive(Debug)]
pub(crate) struct TeamWrite {
    pub agent: AgentId,
    pub site: usize,
    pub team: Arc<str>,
    pub key: SmolStr,
    pub value: Option<Value>,
}
