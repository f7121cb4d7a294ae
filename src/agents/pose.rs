use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Where to draw an agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pose {
    /// Metres.
    pub position: Vec3,
    /// A unit vector.
    pub heading: Vec3,
    /// A unit vector. In a `Volume` it is square to the heading, and banks into turns. Elsewhere it is +z.
    #[serde(default = "upright")]
    pub up: Vec3,
}

fn upright() -> Vec3 {
    Vec3::Z
}
