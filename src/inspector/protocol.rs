//! What the page can ask for.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::crowd::AgentId;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct PageRequest {
    pub commands: Vec<Command>,
    /// The versions that the page holds of what seldom changes.
    pub world: String,
    pub edition: String,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Command {
    Pause { paused: bool },
    Step,
    Speed { speed: f64 },
    Restart,
    Play { scene: String },
    Rewind { step: u64 },
    Select { id: Option<AgentId> },
    Move { id: AgentId, to: Vec3 },
    Aim { id: AgentId, at: Vec3 },
    Spawn { behaviour: String, at: Vec3 },
    Remove { id: AgentId },
    Mute { sites: Vec<String> },
    Set { path: String, value: serde_json::Value },
    Revert,
    Save,
}

/// A line for the page to show.
#[derive(Debug, Serialize)]
pub(super) struct Notice {
    pub text: String,
    pub failed: bool,
}
