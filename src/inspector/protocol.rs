//! What the page can ask for.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::agents::AgentId;
use crate::editing::FixtureId;
use crate::space::{Obstacle, ObstacleId, RegionId};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct PageRequest {
    pub commands: Vec<Command>,
    /// The versions that the page holds of what seldom changes.
    pub world: String,
    pub edition: String,
    pub plots: String,
    /// The behaviour whose sliders it shows.
    pub tuned: String,
    /// Only the open panel is filled in.
    pub panel: Panel,
    /// These are words that a line of the log must have.
    pub filter: String,
    /// The script that it shows, and the version of the text that it holds.
    pub file: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Panel {
    #[default]
    Tune,
    Ground,
    Measures,
    Log,
    Compiled,
    Source,
}

/// Ids are text, as some are too large for JavaScript's numbers.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", content = "id", rename_all = "snake_case")]
pub(super) enum FixtureName {
    Obstacle(String),
    Region(String),
}

impl FixtureName {
    pub fn id(&self) -> Option<FixtureId> {
        Some(match self {
            Self::Obstacle(id) => FixtureId::Obstacle(ObstacleId(id.parse().ok()?)),
            Self::Region(id) => FixtureId::Region(RegionId(id.parse().ok()?)),
        })
    }
}

#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Command {
    Pause {
        paused: bool,
    },
    Step,
    Speed {
        speed: f64,
    },
    Restart,
    Play {
        scene: String,
    },
    /// It opens a recording or a save, whose bytes are in Base64.
    Open {
        name: String,
        bytes: String,
    },
    /// Pauses when the agent next runs the line, or no longer does.
    Break {
        id: AgentId,
        file: String,
        line: usize,
        on: bool,
    },
    Rewind {
        step: u64,
    },
    Select {
        id: Option<AgentId>,
    },
    /// With `holds`, it stays there for as long as this is repeated.
    Move {
        id: AgentId,
        to: Vec3,
        #[serde(default)]
        holds: bool,
    },
    Aim {
        id: AgentId,
        at: Vec3,
    },
    Spawn {
        behaviour: String,
        at: Vec3,
    },
    Remove {
        id: AgentId,
    },
    /// Empty text removes the key.
    Remember {
        id: AgentId,
        key: String,
        text: String,
    },
    /// Pauses when the agent next enters the state, or no longer does.
    Watch {
        id: AgentId,
        state: String,
        on: bool,
    },
    Mute {
        sites: Vec<String>,
    },
    /// Silences `others` too, for as long as `site` is soloed.
    Solo {
        site: Option<String>,
        others: Vec<String>,
    },
    /// The value is as it was typed, or a number or a boolean.
    Set {
        path: String,
        value: serde_json::Value,
    },
    AddObstacle {
        shape: Obstacle,
        heights: Option<[f32; 2]>,
    },
    AddRegion {
        name: String,
        points: Vec<Vec3>,
        cost: String,
        speed: String,
        heights: Option<[f32; 2]>,
    },
    /// Moves the whole of it, so that its first point is there.
    Place {
        fixture: FixtureName,
        at: Vec3,
    },
    Clear {
        fixture: FixtureName,
    },
    /// This reverts one value, or with `None` all that is unsaved.
    Revert {
        path: Option<String>,
    },
    Save,
    Undo,
    Redo,
    /// It answers the question of whether to drop what is unsaved.
    Answer {
        yes: bool,
    },
    /// The banner of scripts' errors has been read.
    CloseErrors,
    /// The news of dropped changes has been read.
    Dismiss,
}

/// A line for the page to show.
#[derive(Debug, Serialize)]
pub(super) struct Notice {
    pub text: String,
    pub failed: bool,
}
