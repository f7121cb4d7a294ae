//! Format 3: format 2, and then what that has no room for. Nothing here may change.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::v2::{self, Vector};

#[derive(Serialize, Deserialize)]
pub struct Save {
    pub base: v2::Save,
    pub placement: Placement,
    /// There is one for each agent.
    pub additions: Vec<Additions>,
}

/// This is where the map lies, if there is one.
#[derive(Serialize, Deserialize)]
pub struct Placement {
    pub origin: [f32; 2],
    pub cell: f32,
}

impl Default for Placement {
    fn default() -> Self {
        Self { origin: [0.0; 2], cell: 1.0 }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Additions {
    pub user_data: u64,
    pub remainder: Option<Vector>,
    pub game_speed: Option<f32>,
    pub forced_state: Option<Arc<str>>,
    pub arrival: Option<Arrival>,
}

#[derive(Serialize, Deserialize)]
pub struct Arrival {
    pub order: u32,
    pub goal: Vector,
    pub distance: f32,
}
